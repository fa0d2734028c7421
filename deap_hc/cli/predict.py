"""``deap-hc predict``."""

from deap_hc.cli import options


def predict(model: options.ModelFile, data: options.Data) -> None:
    """Predict a label for each row of a table."""
    from deap_hc.loading import load_model

    print("prediction", *load_model(model).predict(options.load_data(data).X), sep="\n")
