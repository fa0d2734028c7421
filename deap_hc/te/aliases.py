"""The names that libraries give to the nodes of the Wicker taxonomy."""

import re
from collections.abc import Iterable

from deap_hc.te.wicker import NAMES, WICKER

UNKNOWN = "Unknown"

# Node -> its RepeatMasker label, then other spellings: Wicker's three-letter code, Repbase's and
# EDTA's names. A group that Wicker's table lacks, such as CR1, is listed under the order it is in.
_TABLE = {
    "1": f"{UNKNOWN} RXX ClassI Retroelement Retroposon SVA nonLTR Non-LTR_Retrotransposon "
    "L1-dep L1-derived L2-derived RTE-derived",
    "1/1": "LTR RLX LTR_Retrotransposon Solo TRIM LARD Cassandra",
    "1/1/1": "LTR/Copia RLC Ty1 Ty1-Copia",
    "1/1/2": "LTR/Gypsy RLG Ty3 Ty3-Gypsy",
    "1/1/3": "LTR/Pao RLB BEL",
    "1/1/4": "LTR RLR",
    "1/1/5": "LTR/ERV RLE Endogenous_Retrovirus ERV1 ERV2 ERV3 ERV4 ERVK ERVL MaLR",
    "1/2": "LTR/DIRS RYX",
    "1/2/1": "LTR/DIRS RYD",
    "1/2/2": "LTR/Ngaro RYN",
    "1/2/3": "LTR/Viper RYV",
    "1/3": "LINE/Penelope RPX Chlamys Naiad",
    "1/3/1": "LINE/Penelope RPP",
    "1/4": "LINE RIX CR1 CRE Crack Daphne Dong Hero Ingi Kiri L2 L2A L2B Loa NeSL Nimb Outcast "
    "Proto1 Proto2 R1 R4 RandI Rex Rex1 Tad1 Vingi",
    "1/4/1": "LINE/R2 RIR",
    "1/4/2": "LINE/RTE RIT RTEX",
    "1/4/3": "LINE/I-Jockey RIJ",
    "1/4/4": "LINE/L1 RIL Tx1",
    "1/4/5": "LINE/I RII",
    "1/5": "SINE RSX",
    "1/5/1": "SINE/tRNA RST SINE2 MIR B2 B4 ID",
    "1/5/2": "SINE/7SL RSL SINE1 Alu B1",
    "1/5/3": "SINE/5S RSS SINE3",
    "2": "DNA DXX ClassII DNAauto DNAnona",
    "2/1": "DNA",
    "2/1/1": "DNA DTX MITE Academ CMC Chapaev Dada Ginger Ginger1 Ginger2 IS3EU ISL2EU Kolobok "
    "Novosib Sola Sola1 Sola2 Sola3 TDD Zator Zisupton",
    "2/1/1/1": "DNA/TcMar DTT Mariner Tc1 MLE Pogo Stowaway",
    "2/1/1/2": "DNA/hAT DTA",
    "2/1/1/3": "DNA/MULE-MuDR DTM MULE MULEtir MuDR",
    "2/1/1/4": "DNA/Merlin DTE",
    "2/1/1/5": "DNA/CMC-Transib DTR",
    "2/1/1/6": "DNA/P DTP",
    "2/1/1/7": "DNA/PiggyBac DTB",
    "2/1/1/8": "DNA/PIF-Harbinger DTH PIF Harbinger PILE POLE Pong Tourist",
    "2/1/1/9": "DNA/CMC-EnSpm DTC EnSpm CACTG",
    "2/1/2": "DNA/Crypton DYC DYX CryptonA CryptonF CryptonI CryptonS CryptonV",
    "2/2": "DNA",
    "2/2/1": "RC/Helitron DHH DHX RC Helentron",
    "2/2/2": "DNA/Maverick DMM DMX Polinton",
}
# On their own these are RNA genes, or say nothing: they count only after "SINE/".
_ONLY_IN_SINE = {"trna", "7sl", "5s", "id"}
_UNSPECIFIED = {"unknown", "unclassified", "other", ""}


def _key(word: str) -> str:
    return re.sub(r"[\s_?-]", "", word).lower()


def _words(node: str) -> list[str]:
    repeatmasker, *others = _TABLE[node].split()
    return [NAMES[node], *others, *([repeatmasker.split("/")[-1]] * (repeatmasker != UNKNOWN))]


# Deepest first, so that a spelling that nodes share means the highest of them.
_NODES = {_key(word): node for node in reversed(WICKER.nodes) for word in _words(node)}
_NODES["penelope"] = "1/3/1"


def find_label(label: str) -> str | None:
    """Give the Wicker node that a label names, or None if any part of it matches nothing.

    Letter case and a ``?`` are ignored, and so is the family in ``Class/Superfamily-family``.

    Examples
    --------
    >>> find_label("LTR/Ty3"), find_label("DNA/hAT-Charlie"), find_label("Satellite")
    ('1/1/2', '2/1/1/2', None)
    """
    if label in WICKER:
        return label
    node = None
    for part in label.split("/"):
        if node and _key(part) in _UNSPECIFIED:
            continue
        found = _find_part(part, node)
        if found is None or (node and not _may_follow(node, found)):
            return None
        node = node if node and node.startswith(f"{found}/") else found
    return node


def find_labels(labels: Iterable[object]) -> list[str]:
    """Give the node of each label, or list those that match nothing in a ``ValueError``."""
    texts = [str(label) for label in labels]
    nodes = {text: node for text in set(texts) if (node := find_label(text))}
    if unmatched := sorted(set(texts) - nodes.keys()):
        raise ValueError(f"These labels match no Wicker group: {', '.join(unmatched[:20])}.")
    return [nodes[text] for text in texts]


def label_of(header: str) -> str:
    """Give the label in a FASTA header, as written, or ``""`` if it has none.

    The forms are ``name#Class/Superfamily``, Repbase's ``name<tab>superfamily<tab>species``, and a
    Wicker code before an underscore, as in ``RLG_name``.
    """
    if match := re.match(r"[^\s#]*\s*#([^\s#]+)", header):
        return match[1]
    field = header.partition("\t")[2].partition("\t")[0].strip()
    prefix = re.match(r"(R[LYPISX]|D[TYHMX])[A-Z](?=_)", header)
    return prefix[0] if prefix and not find_label(field) else field


def repeatmasker_label(node: str) -> str:
    """Spell a node as RepeatMasker does. It has no name for a retrotransposon of unknown order."""
    return _TABLE.get(node, UNKNOWN).split()[0]


def full_name(node: str) -> str:
    """Spell a node as a path of names, such as ``Retrotransposon/LTR/Gypsy``."""
    parts = node.split("/")
    return "/".join(WICKER.name("/".join(parts[: depth + 1])) for depth in range(len(parts)))


def _find_part(part: str, above: str | None) -> str | None:
    in_sine = above is not None and above.startswith("1/5")
    pieces = re.split(r"[-_]", part) if above else [part]
    for n_pieces in range(len(pieces), 0, -1):
        key = _key("".join(pieces[:n_pieces]))
        if key in _NODES and (in_sine or key not in _ONLY_IN_SINE):
            return _NODES[key]
    return None


def _may_follow(above: str, below: str) -> bool:
    """Whether two parts agree. RepeatMasker files DIRS under LTR, and Penelope under LINE."""
    moved = (above, below[:3]) in (("1/1", "1/2"), ("1/4", "1/3"))
    return moved or f"{below}/".startswith(f"{above}/") or above.startswith(f"{below}/")
