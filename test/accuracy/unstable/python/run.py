"""Runs program.py as Pulumi's Python host would."""
import asyncio
import os
import runpy

import pulumi.runtime

env = os.environ
pulumi.runtime.configure(
    pulumi.runtime.Settings(
        project=env["PULUMI_PROJECT"],
        stack=env["PULUMI_STACK"],
        monitor=env["PULUMI_MONITOR"],
        engine=env["PULUMI_ENGINE"],
        dry_run=env["PULUMI_DRY_RUN"] == "true",
    )
)
asyncio.run(pulumi.runtime.run_in_stack(lambda: runpy.run_path(os.path.abspath("program.py"))))
