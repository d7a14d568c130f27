"""Scalars for TensorBoard, written without PyTorch."""

import time
from collections.abc import Mapping
from pathlib import Path

from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter


def append_scalars(path: Path, step: int, scalars: Mapping[str, float]) -> None:
    values = [Summary.Value(tag=tag, simple_value=value) for tag, value in scalars.items()]
    event = Event(wall_time=time.time(), step=step, summary=Summary(value=values))
    path.parent.mkdir(exist_ok=True)
    with path.open("ab") as file:
        records = RecordWriter(file)
        if not file.tell():
            records.write(Event(file_version="brain.Event:2").SerializeToString())
        records.write(event.SerializeToString())
