"""Labels as users write them, and as nodes of a hierarchy."""

from deap_hc.labels.codec import LabelCodec, Targets, encode_labels
from deap_hc.labels.parsing import ParsedLabels, parse_labels

__all__ = ["LabelCodec", "ParsedLabels", "Targets", "encode_labels", "parse_labels"]
