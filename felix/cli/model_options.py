import click


def _by_stage(
    _context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, str] | None:
    pairs = [each.partition("=") for each in given if each]
    if not all(sign for _, sign, _ in pairs):
        raise click.BadParameter("give it as STAGE=MODEL", param=option)
    return {stage.strip().lower(): model for stage, _, model in pairs} if given else None


stage_models_option = click.option(
    "--stage-model",
    "stage_models",
    multiple=True,
    metavar="STAGE=MODEL",
    callback=_by_stage,
    help="Repeat for more; they replace the earlier ones. '' for none.",
)
