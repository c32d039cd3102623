"""Says MetricFlow's semantic models and metrics in terms that a model can turn into SQL.

The text is for a model, so it is English. What SQL cannot say without knowing the question stands in brackets.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from msgspec.structs import replace

from sqljury.core.domain.context import DbtMetric, LogicalTable, Relationship, SemanticModel, Term
from sqljury.core.sql.lexer import without_comments
from sqljury.suites.format.dbt_jinja import Call, pieces
from sqljury.suites.format.dbt_manifest import Element, Filter, Input, Manifest, Measure, Metric, Parameters, Semantic

_AGGREGATES = {
    "sum": "SUM({})",
    "min": "MIN({})",
    "max": "MAX({})",
    "average": "AVG({})",
    "count": "COUNT({})",
    "count_distinct": "COUNT(DISTINCT {})",
    "sum_boolean": "SUM(CASE WHEN {} THEN 1 ELSE 0 END)",
    "median": "PERCENTILE_CONT(0.5) WITHIN GROUP (ORDER BY {})",
}
_GRAINS = (
    "nanosecond",
    "microsecond",
    "millisecond",
    "second",
    "minute",
    "hour",
    "day",
    "week",
    "month",
    "quarter",
    "year",
)
# The parameters of each function that a filter can call, in order.
_SIGNATURES = {
    "Dimension": ("name", "entity_path"),
    "TimeDimension": ("name", "grain", "entity_path", "descending", "date_part"),
    "Entity": ("name", "entity_path"),
    "Metric": ("name", "group_by"),
}
_KEYWORDS = dict.fromkeys(("dimension_name", "time_dimension_name", "entity_name", "metric_name"), "name") | {
    "time_granularity_name": "grain",
    "time_granularity": "grain",
    "date_part_name": "date_part",
}
_MOST_STEPS = 200  # the metrics that one is made of, which also ends a circle of them
_MOST_JOINS = 2  # as in MetricFlow


class _UnsaidError(Exception):
    """Holds the part of a metric's definition, in dbt's words, that cannot be expressed."""


class _Join(NamedTuple):
    left: Semantic
    entity: str
    right: Semantic


def semantic_layer(manifest: Manifest, ids: Mapping[str, str]) -> tuple[SemanticModel, tuple[DbtMetric, ...]]:
    """The semantic models, each with the id of its dbt table as `table`, and the metrics."""
    layer = _Layer(manifest)
    tables = tuple(_logical_table(model, ids) for model in layer.models.values())
    joins = tuple(
        Relationship(model.name, other.name, ((_key(model, entity.name), _key(other, entity.name)),))
        for model in layer.models.values()
        for entity in model.entities or ()
        for other in layer.keyed_by[entity.name]
        if other is not model and (entity.type == "foreign" or model.name < other.name)
    )
    model = SemanticModel(manifest.metadata.project_name or "dbt", tables, relationships=joins)
    return model, tuple(_Definition(layer).of(metric) for metric in layer.metrics.values())


class _Layer:
    """The semantic models and metrics, by the names that refer to them."""

    def __init__(self, manifest: Manifest) -> None:
        models, metrics = sorted(manifest.semantic_models.items()), sorted(manifest.metrics.items())
        self.models = {model.name: model for _, model in models if model.config.enabled is not False}
        self.metrics = {metric.name: metric for _, metric in metrics if metric.config.enabled is not False}
        self.measures = {one.name: (model, one) for model in self.models.values() for one in model.measures or ()}
        self.by_id = manifest.semantic_models | manifest.metrics
        self.keyed_by: dict[str, list[Semantic]] = defaultdict(list)
        for model in self.models.values():
            for entity in model.entities or ():
                if entity.type in ("primary", "unique"):
                    self.keyed_by[entity.name].append(model)

    def models_under(self, metric: Metric) -> set[str]:
        """The semantic models that dbt says the metric depends on."""
        seen, waiting = set[str](), list(metric.depends_on.nodes)
        while waiting:
            if (key := waiting.pop()) not in seen and key in self.by_id:
                seen.add(key)
                waiting += self.by_id[key].depends_on.nodes
        return {self.by_id[key].name for key in seen if isinstance(self.by_id[key], Semantic)}

    def routes(self, model: Semantic, entities: list[str]) -> Iterator[list[_Join]]:
        """Each way to follow these entities from a model, by joins that repeat no row."""
        if not entities:
            yield []
        elif _element(model.entities, entities[0]):
            for other in self.keyed_by[entities[0]]:
                for rest in self.routes(other, entities[1:]) if other is not model else ():
                    yield [_Join(model, entities[0], other), *rest]


class _Definition:
    """Words one metric, and notes the semantic models that its words name."""

    def __init__(self, layer: _Layer) -> None:
        self._layer = layer
        self._reads: set[str] = set()
        self._steps = 0

    def of(self, metric: Metric) -> DbtMetric:
        expr, unsaid = "", ""
        try:
            expr = self._metric(metric, [])
        except _UnsaidError as error:
            unsaid = str(error)
        term = Term("metric", metric.name, expr, metric.description or "", _labels(metric.name, metric.label))
        return DbtMetric(term, tuple(sorted(self._reads | self._layer.models_under(metric))), unsaid)

    def _metric(self, metric: Metric, filters: list[str]) -> str:
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise _UnsaidError(f"metrics: {metric.name}")
        given, filters = metric.type_params or Parameters(), [*_conditions(metric.filter), *filters]
        if metric.type == "simple":
            return self._simple(metric, given, filters)
        if metric.type == "cumulative":
            return self._cumulative(metric, given, filters)
        if metric.type == "ratio" and given.numerator and given.denominator:
            above, below = self._input(given.numerator, filters), self._input(given.denominator, filters)
            return f"1.0 * {above} / NULLIF({below}, 0)"
        if metric.type == "derived" and given.expr and given.metrics:
            inputs = {one.alias or one.name: self._input(one, filters) for one in given.metrics}
            meanings = "; ".join(f"{name} is {text}" for name, text in inputs.items() if text != name)
            expr = _without_comments(str(given.expr))
            return f"{expr} [{meanings}]" if meanings else expr
        raise _UnsaidError(f"type: {metric.type}")

    def _input(self, given: Input, filters: list[str]) -> str:
        """Another metric: its name, or its definition where a filter changes it."""
        if given.name not in self._layer.metrics:
            raise _UnsaidError(f"metric: {given.name}")
        if given.offset_window or given.offset_to_grain:
            _refuse_dates(filters)
        filters = [*_conditions(given.filter), *filters]
        defined = self._metric(self._layer.metrics[given.name], filters)
        text = f"({defined})" if filters else given.name
        if window := given.offset_window:
            text += f" as it was {window.count} {_grain(window.granularity)}(s) earlier"
        if given.offset_to_grain:
            text += f" as it was at the start of the {_grain(given.offset_to_grain)}"
        return f"({text})" if given.offset_window or given.offset_to_grain else text

    def _cumulative(self, metric: Metric, given: Parameters, filters: list[str]) -> str:
        own = given.cumulative_type_params or given
        _refuse_dates([*filters, *_conditions(given.measure.filter if given.measure else None)])
        window, grain = own.window or given.window, own.grain_to_date or given.grain_to_date
        rows = "all rows up to and including D"
        if window:
            rows = f"the rows after D minus {window.count} {_grain(window.granularity)}(s), up to and including D"
        elif grain:
            rows = f"the rows from the start of D's {_grain(grain)}, up to and including D"
        base = self._input(own.metric, filters) if own.metric else self._simple(metric, given, filters)
        return f"{base} [for a date D, over {rows}; for a longer period, its {own.period_agg or 'first'} value]"

    def _simple(self, metric: Metric, given: Parameters, filters: list[str]) -> str:
        source = given.measure or Input("", None, None, given.fill_nulls_with, given.join_to_timespine)
        if (own := given.metric_aggregation_params) and own.semantic_model in self._layer.models:
            model = self._layer.models[own.semantic_model]
            measure = replace(own, name=metric.name, expr=given.expr if own.expr is None else own.expr)
        elif source.name in self._layer.measures:
            model, measure = self._layer.measures[source.name]
        else:
            raise _UnsaidError(f"measure: {source.name}")
        self._reads.add(model.name)
        joins: dict[str, _Join] = {}
        templates = dict.fromkeys([*_conditions(source.filter), *filters])
        conditions = [self._condition(template, model, measure, joins) for template in templates]
        value = _aggregate(model, measure)
        words = [value if source.fill_nulls_with is None else f"COALESCE({value}, {source.fill_nulls_with})"]
        words.append(f"FROM {model.name}")
        for left, entity, right in joins.values():
            on = f"{left.name}.{_key(left, entity)} = {right.name}.{_key(right, entity)}"
            words.append(f"LEFT JOIN {right.name} ON {on}")
        if conditions:
            words.append("WHERE " + " AND ".join(f"({one})" if conditions[1:] else one for one in conditions))
        remarks = [f"dated by {time}" if (time := _time_of(model, measure)) else "", _non_additive(measure)]
        remarks.append("periods without rows are listed too" if source.join_to_timespine else "")
        said = "; ".join(filter(None, remarks))
        return " ".join([*words, f"[{said}]"] if said else words)

    def _condition(self, template: str, model: Semantic, measure: Measure, joins: dict[str, _Join]) -> str:
        parts = pieces(template) or ()
        texts = [part if isinstance(part, str) else self._reference(part, model, measure, joins) for part in parts]
        if not texts or not all(texts):
            raise _UnsaidError(f"filter: {' '.join(template.split())}")
        return _without_comments("".join(texts)).strip()

    def _reference(self, call: Call, model: Semantic, measure: Measure, joins: dict[str, _Join]) -> str:
        """What a call in a filter stands for, or nothing unless that is certain. It adds to `joins` what it needs."""
        signature = _SIGNATURES.get(call.name, ())
        given = dict(zip(signature, call.arguments, strict=False))
        given |= {_KEYWORDS.get(key, key): value for key, value in call.keywords.items()}
        name, path = given.get("name"), given.get("entity_path") or []
        is_known = signature and given.keys() <= {*signature, "grain", "date_part"}
        if not (is_known and isinstance(name, str) and isinstance(path, list)):
            return ""
        if call.name == "Metric":
            return self._metric_for_entity(name, given.get("group_by"), model)
        *path, name = [*map(str, path), *name.lower().split("__")]
        grain = given.get("grain")
        if name in _GRAINS and path and (path[1:] or path[0] == "metric_time"):
            grain, name = name, path.pop()
        if name == "metric_time":
            name, path = _time_of(model, measure), []
        if not (found := self._reached(model, path, name, is_entity=call.name == "Entity")):
            return ""
        owner, element, route = found
        for join in route:
            if join.right is model or joins.setdefault(join.right.name, join) != join:
                return ""  # one table in two roles
            self._reads.add(join.right.name)
        text = _column(owner, element.expr or element.name)
        if not (element.expr or element.name).isidentifier():
            text = f"({text})" if owner is model else f"({text} [on {owner.name}])"
        if part := given.get("date_part"):
            return f"EXTRACT({str(part).upper()} FROM {text})"
        grain = grain or (element.type_params.time_granularity if element.type_params else None)
        return f"DATE_TRUNC('{_grain(str(grain))}', {text})" if grain else text

    def _reached(
        self, model: Semantic, path: list[str], name: str, *, is_entity: bool
    ) -> tuple[Semantic, Element, list[_Join]] | None:
        """The one dimension or entity that a path of entities leads to, with its model and the joins to it."""
        keys = {model.primary_entity, *(entity.name for entity in model.entities or () if entity.type != "foreign")}
        own = _element(model.entities if is_entity else model.dimensions, name)
        if own and (not path or (len(path) == 1 and path[0] in keys)):
            return model, own, []
        found = [
            (route[-1].right, element, route)
            for route in (self._layer.routes(model, path) if 0 < len(path) <= _MOST_JOINS else ())
            if (element := _element(route[-1].right.entities if is_entity else route[-1].right.dimensions, name))
        ]
        return found[0] if len(found) == 1 else None

    def _metric_for_entity(self, name: str, group_by: Any, model: Semantic) -> str:
        if not (isinstance(group_by, list) and len(group_by) == 1 and _element(model.entities, group_by[0])):
            return ""
        key = f"{model.name}.{_key(model, group_by[0])}"
        return f"({self._input(Input(name), [])} over all rows of the {group_by[0]} that {key} names)"


def _conditions(given: Filter | None) -> list[str]:
    listed = [given, *(given.where_filters or ())] if given else []
    return [one.where_sql_template for one in listed if one.where_sql_template]


def _refuse_dates(filters: list[str]) -> None:
    """Beside a window or an offset, a filter on `metric_time` may choose the dates shown and not the rows read."""
    if dated := next((template for template in filters if "metric_time" in template), None):
        raise _UnsaidError(f"filter: {' '.join(dated.split())}")


def _grain(name: str) -> str:
    """The name of a standard unit of time. A project's own, such as a fiscal quarter, needs its calendar."""
    if name.lower() not in _GRAINS:
        raise _UnsaidError(f"granularity: {name}")
    return name.lower()


def _element(elements: list[Element] | None, name: str) -> Element | None:
    return next((element for element in elements or () if element.name == name), None)


def _key(model: Semantic, entity: str) -> str:
    """The entity's column. One that is an expression goes by its name, which is among the table's terms."""
    found = _element(model.entities, entity)
    return found.expr if found and found.expr and found.expr.isidentifier() else entity


def _column(model: Semantic, expr: str) -> str:
    is_name = expr.isidentifier() and expr.lower() not in ("true", "false", "null")
    return f"{model.name}.{expr}" if is_name else _without_comments(expr)


def _without_comments(sql: str) -> str:
    """A comment would swallow the rest of a definition, which is shown on one line."""
    return without_comments(sql).strip() if "--" in sql else sql


def _time_of(model: Semantic, measure: Measure) -> str:
    return measure.agg_time_dimension or (model.defaults.agg_time_dimension if model.defaults else "") or ""


def _aggregate(model: Semantic, measure: Measure) -> str:
    column = _column(model, measure.name if measure.expr is None else str(measure.expr))
    if measure.agg == "percentile" and (given := measure.agg_params) and given.percentile is not None:
        function = "PERCENTILE_DISC" if given.use_discrete_percentile else "PERCENTILE_CONT"
        return f"{function}({given.percentile}) WITHIN GROUP (ORDER BY {column})"
    if measure.agg not in _AGGREGATES:
        raise _UnsaidError(f"agg: {measure.agg}")
    return _AGGREGATES[measure.agg].format(column)


def _non_additive(measure: Measure) -> str:
    if not (over := measure.non_additive_dimension):
        return ""
    each = f" of each {' and '.join(over.window_groupings)}" if over.window_groupings else ""
    return f"only the rows with the {over.window_choice.upper()}({over.name}){each} in the period count"


def _labels(name: str, label: str | None) -> tuple[str, ...]:
    return (label,) if label and label.casefold().replace(" ", "_") != name.casefold() else ()


def _logical_table(model: Semantic, ids: Mapping[str, str]) -> LogicalTable:
    def term(kind: str, one: Element | Measure, expr: str) -> Term:
        return Term(kind, one.name, expr, one.description or "", _labels(one.name, one.label))

    kinds = [("entity", one) for one in model.entities or ()]
    kinds += [("time dimension" if one.type == "time" else "dimension", one) for one in model.dimensions or ()]
    terms = [term(kind, one, _without_comments(one.expr or one.name)) for kind, one in kinds]
    for measure in model.measures or ():
        with suppress(_UnsaidError):  # a metric that uses it is named
            remark = _non_additive(measure)
            terms.append(term("measure", measure, _aggregate(model, measure) + (f" [{remark}]" if remark else "")))
    return LogicalTable(
        name=model.name,
        table=next((ids[key] for key in model.depends_on.nodes if key in ids), ""),
        description=model.description or "",
        synonyms=_labels(model.name, model.label),
        primary_key=tuple(_key(model, one.name) for one in model.entities or () if one.type == "primary"),
        terms=tuple(terms),
    )
