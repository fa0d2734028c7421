"""Transposable elements: k-mer features, the Wicker taxonomy, and FASTA in and out."""
