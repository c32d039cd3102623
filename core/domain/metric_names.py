"""The metrics that a run can be asked for beside EX and custom EX. Each is scored in core/metrics."""

TIMED_METRICS = ("ves", "r_ves")
METRIC_NAMES = ("em", "spider_ex", "bird_ex", "soft_f1", *TIMED_METRICS)
