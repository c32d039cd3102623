"""Starts the workers before anything slow is imported, so that the two overlap."""

import click

from sqljury.core.workers import jobs
from sqljury.core.workers.pool import Pool


def started_pool() -> Pool:
    pool = click.get_current_context().with_resource(Pool(jobs.WORKERS))
    pool.start(jobs.JUDGING)
    return pool
