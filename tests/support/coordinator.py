"""A scripted coordinator."""

from pathlib import Path

from support.answers import answer_to
from support.home import confirmed


def prepared(client, **options):
    run = confirmed(client, analyst="coordinator", **{"goal": "What recurs?"} | options)
    client.run_prepare(run=run.run_id)
    return client.run_watch(run=run.run_id, until="prepared")


def write_answer(task, **wording):
    text = answer_to(Path(task.input_paths[0]).read_text(), **wording)
    Path(task.output_path).write_text(text)
    return text


def report(client, run, task, **how):
    return client.task_report(run=run, task=task.task_id, attempt=task.attempt, **how)


def do_task(client, run, **wording):
    task = client.task_next(run=run)
    if task.task_id:
        write_answer(task, **wording)
        report(client, run, task)
    return task.task_id


def do_the_rest(client, run, **wording):
    """Returns the ids of the tasks that were left."""
    done = list(iter(lambda: do_task(client, run, **wording), None))
    ended = client.run_finish(run=run, coverage_verified=True, workers_finished=True)
    assert ended.state == "completed"
    assert client.run_verify(run=run).problems == []
    return done
