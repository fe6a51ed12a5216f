"""Vega-Lite charts, live in a notebook and SVG in a report. Plain data, since Altair is slow to load."""

from typing import Any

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
GRID = {"gridColor": INK, "gridOpacity": 0.15, "domainColor": INK, "tickColor": INK, "domainOpacity": 0.4}
STYLE = {
    "background": "transparent",
    "autosize": {"type": "fit-x", "contains": "padding"},
    "usermeta": {"embedOptions": {"actions": False}},
    "config": {
        "view": {"stroke": None},
        "axis": {
            "labelColor": INK,
            "labelFontSize": 12,
            "titleColor": INK,
            "titleFontWeight": "normal",
            **GRID,
        },
        "legend": {
            "orient": "bottom",
            "title": None,
            "labelColor": INK,
            "labelFontSize": 12,
            "columnPadding": 8,
        },
    },
}
ROW_PIXELS = 26
LABEL_CHARACTERS = 36
PICK = "pick"
Width = int | str
Spec = dict[str, Any]


def draw(question: Question, marks: pl.DataFrame, width: Width = "container") -> Spec:
    pick = {"name": PICK, "select": {"type": "point", "fields": list(question.keys), "toggle": False}}
    chart = (
        _over_time(question, marks, pick)
        if question.shape == "over time"
        else _bars(question, marks, pick, width)
    )
    return chart | STYLE | {"width": width}


def cumulative(turns: pl.DataFrame, column: str, title: str, axis: str, width: Width = "container") -> Spec:
    """`turns` has `run`, `stage`, `minutes` and the running total."""
    encoding = {
        "x": _number("minutes", title="Minutes of the agent's turns", axis={"tickCount": 6, "grid": False}),
        "y": _number(column, title=None, axis={"format": axis, "tickCount": 4}),
        "color": _name(
            "run",
            sort=None,
            scale={"range": [COLOURS["accent"], COLOURS["warn"]]},
            legend={} if turns["run"].n_unique() > 1 else None,
        ),
        "tooltip": [_name("stage"), _number(column, title=title, format=axis)],
    }
    return {
        "data": _inline(turns),
        "mark": {"type": "line", "point": True},
        "encoding": encoding,
        "width": width,
        "height": 150,
        **STYLE,
    }


def as_svg(chart: Spec) -> str:
    import vl_convert

    return vl_convert.vegalite_to_svg(chart, allowed_base_urls=[])


def as_altair(chart: Spec) -> Any:
    """For marimo, which reports a click only on Altair's charts. `from_dict` takes 50 ms for each."""
    import altair

    parts = dict(chart)
    if "params" in chart:
        parts["params"] = [altair.TopLevelSelectionParameter(**each) for each in chart["params"]]
    if "layer" in chart:
        parts["layer"] = list(map(as_altair, chart["layer"]))
        return altair.LayerChart(**parts)
    parts["encoding"] = altair.FacetedEncoding(**chart["encoding"])
    return altair.Chart(**parts)


def _bars(question: Question, marks: pl.DataFrame, pick: Spec, width: Width) -> Spec:
    is_rate = question.shape == "rates"
    names = marks["name"].to_list()
    tones = {name: COLOURS[tone] for name, tone in question.colours.items()}
    marks = marks.with_columns(colour=pl.col("name").replace_strict(tones, default=COLOURS["accent"]))
    labels: Spec = {"labelLimit": {"expr": "min(230, containerSize()[0] * 0.35 || 190)"}}
    if isinstance(width, int):
        # With no browser, cutting a label to a width measures it many times, and slowly.
        labels = {"labelLimit": 0, "labelExpr": f"truncate(datum.label, {LABEL_CHARACTERS})"}
    rows = {
        "y": _name(
            "name",
            title=None,
            scale={"domain": names},
            axis={"ticks": False, "domain": False, "labelPadding": 8, **labels},
        ),
        "tooltip": [_name("name", title="Of"), _name("label", title="Figure")],
    }
    bars = {
        "x": _number("value", title=None, axis=_ticks(question), scale={"domain": [0, 1]} if is_rate else {}),
        "color": _name("colour", scale=None),
        "opacity": {"value": 0.75 if is_rate else 1},
    }
    layers = [
        {
            "name": "bars",
            "mark": {"type": "bar", "cornerRadiusEnd": 3, "height": 16, "cursor": "pointer"},
            "encoding": rows | bars,
        },
        {
            "mark": {
                "type": "text",
                "align": "left",
                "dx": 10,
                "fontSize": 12,
                "color": INK,
                "cursor": "pointer",
            },
            "encoding": rows | {"x": {"value": "width"}, "text": _name("label")},
        },
    ]
    if is_rate:
        interval = {"x": _number("low"), "x2": {"field": "high"}}
        layers.append(
            {
                "mark": {"type": "rule", "color": COLOURS["warn"], "strokeWidth": 2},
                "encoding": rows | interval,
            }
        )
    return {
        "data": _inline(marks),
        "layer": layers,
        "params": [pick | {"views": ["bars"]}],
        "height": ROW_PIXELS * len(names) + 24,
    }


def _over_time(question: Question, marks: pl.DataFrame, pick: Spec) -> Spec:
    """Periods are text, so the browser's own time zone cannot shift them."""
    periods = marks["period"].unique(maintain_order=True).to_list()
    names = [name for name in question.colours if name in marks["name"]]
    marks = marks.drop_nulls("name").with_columns(
        place=pl.col("name").replace_strict(names, range(len(names)))
    )
    labelled = periods[:: len(periods) // 6 + 1]
    encoding = {
        "x": {
            "field": "period",
            "type": "ordinal",
            "title": None,
            "scale": {"domain": periods, "paddingInner": 0.12},
            "axis": {"labelAngle": 0, "values": labelled, "labelOverlap": "greedy", "labelSeparation": 8},
        },
        "y": _number("value", title=None, axis=_ticks(question)),
        "color": _name(
            "name",
            scale={"domain": names, "range": [COLOURS[question.colours[name]] for name in names]},
            legend={} if len(question.colours) > 1 else None,
        ),
        "order": _number("place"),
        "tooltip": [_name("period", title="From"), _name("name", title="Of"), _name("label", title="Figure")],
    }
    return {
        "data": _inline(marks),
        "mark": {"type": "bar", "cursor": "pointer"},
        "encoding": encoding,
        "params": [pick],
        "height": 210,
    }


def _ticks(question: Question) -> Spec:
    return {"format": question.axis, "tickCount": 4, "tickMinStep": 1 if question.axis == ",d" else 0}


def _name(field: str, **options: object) -> Spec:
    return {"field": field, "type": "nominal", **options}


def _number(field: str, **options: object) -> Spec:
    return {"field": field, "type": "quantitative", **options}


def _inline(frame: pl.DataFrame) -> Spec:
    """Not as a frame, which marimo would serve from an address that needs no key."""
    return {"values": frame.to_dicts()}
