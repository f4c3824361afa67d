"""Runs the Pulumi program in the working directory, for language-host.js."""

import asyncio
import os
import runpy

import pulumi

loop = asyncio.new_event_loop()
asyncio.set_event_loop(loop)
names = ["monitor", "engine", "organization", "project", "stack"]
settings = {name: os.environ[f"PULUMI_{name.upper()}"] for name in names}
pulumi.runtime.configure(pulumi.runtime.Settings(**settings, dry_run=os.environ["PULUMI_DRY_RUN"] == "true"))
loop.run_until_complete(pulumi.runtime.run_in_stack(lambda: runpy.run_path(os.getcwd(), run_name="__main__")))
