"""Altair charts, which a notebook shows live and a report as SVG."""

import altair as alt
import polars as pl

from felix.history.questions.question import Question

# They read on white and on black.
COLOURS = {
    "accent": "#6269e0",
    "good": "#1aa37a",
    "warn": "#d99a1c",
    "bad": "#e0504f",
    "purple": "#9161d9",
    "grey": "#858a99",
    "faint": "#c3c6d0",
}
INK = "#767b8a"
ROW_PIXELS = 26
PICK = "pick"
Width = int | str


def draw(question: Question, marks: pl.DataFrame, width: Width = "container") -> alt.TopLevelMixin:
    pick = alt.selection_point(name=PICK, fields=list(question.keys), toggle=False)
    chart = (
        _over_time(question, marks, pick) if question.shape == "over time" else _bars(question, marks, pick)
    )
    return _styled(chart.properties(width=width))


def cumulative(
    turns: pl.DataFrame, column: str, title: str, axis: str, width: Width = "container"
) -> alt.TopLevelMixin:
    """`turns` has `run`, `stage`, `minutes` and the running total."""
    has_several = turns["run"].n_unique() > 1
    chart = (
        alt.Chart(_inline(turns))
        .mark_line(point=True)
        .encode(
            x=alt.X(
                "minutes:Q", title="Minutes of the agent's turns", axis=alt.Axis(tickCount=6, grid=False)
            ),
            y=alt.Y(f"{column}:Q", title=None, axis=alt.Axis(format=axis, tickCount=4)),
            color=alt.Color(
                "run:N",
                sort=None,
                scale=alt.Scale(range=[COLOURS["accent"], COLOURS["warn"]]),
                legend=alt.Legend() if has_several else None,
            ),
            tooltip=["stage:N", alt.Tooltip(f"{column}:Q", title=title, format=axis)],
        )
    )
    return _styled(chart.properties(width=width, height=150))


def as_svg(chart: alt.TopLevelMixin) -> str:
    import vl_convert

    return vl_convert.vegalite_to_svg(chart.to_dict(validate=False), allowed_base_urls=[])


def _bars(question: Question, marks: pl.DataFrame, pick: alt.Parameter) -> alt.LayerChart:
    is_rate = question.shape == "rates"
    names = marks["name"].to_list()
    marks = marks.with_columns(
        colour=pl.col("name").replace_strict(
            {name: COLOURS[tone] for name, tone in question.colours.items()}, default=COLOURS["accent"]
        ),
    )
    ticks = alt.Axis(format=question.axis, tickCount=4, tickMinStep=1 if question.axis == ",d" else 0)
    rows = alt.Chart().encode(
        y=alt.Y(
            "name:N",
            title=None,
            scale=alt.Scale(domain=names),
            axis=alt.Axis(
                labelLimit=alt.expr("min(230, containerSize()[0] * 0.35 || 190)"),
                ticks=False,
                domain=False,
                labelPadding=8,
            ),
        ),
        tooltip=[alt.Tooltip("name:N", title="Of"), alt.Tooltip("label:N", title="Figure")],
    )
    layers = [
        rows.mark_bar(cornerRadiusEnd=3, height=16, cursor="pointer")
        .encode(
            x=alt.X(
                "value:Q", title=None, axis=ticks, scale=alt.Scale(domain=[0, 1]) if is_rate else alt.Scale()
            ),
            color=alt.Color("colour:N", scale=None),
            opacity=alt.value(0.75 if is_rate else 1),
        )
        .add_params(pick),
        rows.mark_text(align="left", dx=10, fontSize=12, color=INK, cursor="pointer").encode(
            x=alt.value("width"), text="label:N"
        ),
    ]
    if is_rate:
        layers.append(rows.mark_rule(color=COLOURS["warn"], strokeWidth=2).encode(x="low:Q", x2="high:Q"))
    return alt.LayerChart(data=_inline(marks), layer=layers, height=ROW_PIXELS * len(names) + 24)


def _over_time(question: Question, marks: pl.DataFrame, pick: alt.Parameter) -> alt.Chart:
    """Periods are text, so the browser's own time zone cannot shift them."""
    periods = marks["period"].unique(maintain_order=True).to_list()
    names = [name for name in question.colours if name in marks["name"]]
    marks = marks.drop_nulls("name").with_columns(
        place=pl.col("name").replace_strict(names, range(len(names)))
    )
    labelled = periods[:: len(periods) // 6 + 1]
    chart: alt.Chart = (
        alt.Chart(_inline(marks), height=210)
        .mark_bar(cursor="pointer")
        .encode(
            x=alt.X(
                "period:O",
                title=None,
                scale=alt.Scale(domain=periods, paddingInner=0.12),
                axis=alt.Axis(labelAngle=0, values=labelled, labelOverlap="greedy", labelSeparation=8),
            ),
            y=alt.Y(
                "value:Q",
                title=None,
                axis=alt.Axis(
                    format=question.axis, tickCount=4, tickMinStep=1 if question.axis == ",d" else 0
                ),
            ),
            color=alt.Color(
                "name:N",
                scale=alt.Scale(domain=names, range=[COLOURS[question.colours[name]] for name in names]),
                legend=alt.Legend() if len(question.colours) > 1 else None,
            ),
            order="place:Q",
            tooltip=[
                alt.Tooltip("period:N", title="From"),
                alt.Tooltip("name:N", title="Of"),
                alt.Tooltip("label:N", title="Figure"),
            ],
        )
        .add_params(pick)
    )
    return chart


def _inline(frame: pl.DataFrame) -> alt.InlineData:
    """Not as a frame, which marimo would serve from an address that needs no key."""
    return alt.InlineData(values=frame.to_dicts())


def _styled(chart: alt.TopLevelMixin) -> alt.TopLevelMixin:
    grid = {"gridColor": INK, "gridOpacity": 0.15, "domainColor": INK, "tickColor": INK, "domainOpacity": 0.4}
    styled: alt.TopLevelMixin = chart.properties(
        background="transparent",
        autosize={"type": "fit-x", "contains": "padding"},
        usermeta={"embedOptions": {"actions": False}},
    ).configure(
        view={"stroke": None},
        axis={"labelColor": INK, "labelFontSize": 12, "titleColor": INK, "titleFontWeight": "normal", **grid},
        legend={
            "orient": "bottom",
            "title": None,
            "labelColor": INK,
            "labelFontSize": 12,
            "columnPadding": 8,
        },
    )
    return styled
