"""R's nlme, which uses one core."""

import subprocess
from pathlib import Path

from ..data import as_csv
from ..task import Result, Task


def whole_fit(task: Task) -> Result:
    command = ["Rscript", str(Path(__file__).with_name("nlme.R"))]
    output = subprocess.run(command, input=as_csv(task.data), stdout=subprocess.PIPE, text=True, check=True).stdout
    seconds, loglik = map(float, output.split())
    return Result(seconds, [loglik], "one core")
