import click


def _by_stage(
    _context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, str] | None:
    pairs = [each.partition("=") for each in given if each]
    if not all(sign for _, sign, _ in pairs):
        raise click.BadParameter("give it as STAGE=MODEL", param=option)
    return {stage.strip().lower(): model for stage, _, model in pairs} if given else None


def _by_model(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, object] | None:
    prices: dict[str, object] = {}
    for model, _, text in (each.partition("=") for each in given if each):
        if len(figures := text.replace("$", "").split(",")) not in (2, 3):
            raise click.BadParameter(
                "give it as MODEL=INPUT,OUTPUT or MODEL=INPUT,OUTPUT,CACHED", param=option
            )
        dollars = (click.FloatRange(0)(each, option, context) for each in figures)
        prices[model] = dict(zip(("input", "output", "cached"), dollars, strict=False))
    return prices if given else None


prices_option = click.option(
    "--price",
    "prices",
    multiple=True,
    metavar="MODEL=IN,OUT[,CACHED]",
    callback=_by_model,
    help=(
        "Dollars a million tokens, for a model that is not Claude's. Repeat for more; they replace the "
        "earlier ones. '' for none."
    ),
)
stage_models_option = click.option(
    "--stage-model",
    "stage_models",
    multiple=True,
    metavar="STAGE=MODEL",
    callback=_by_stage,
    help="The model of one stage. Repeat for more. '' for none.",
)

race_option = click.option(
    "--race",
    multiple=True,
    metavar="MODEL",
    callback=lambda _context, _option, given: list(filter(None, given)) if given else None,
    help="Give two or three, to implement it side by side. '' for no race.",
)
