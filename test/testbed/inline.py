"""An Automation API application in Python. Its inline program declares what resources.json lists, with plain inputs."""

import json
import os
import sys
from pathlib import Path

import pulumi
from pulumi import automation

PROVIDER_PREFIX = "pulumi:providers:"

task = json.loads(Path(sys.argv[1]).read_text())


def register(package):
    return pulumi.runtime.register_package(
        base_provider_name=package["baseProviderName"],
        base_provider_version=package["baseProviderVersion"],
        base_provider_download_url=package["baseProviderDownloadUrl"],
        package_name=package["packageName"],
        package_version=package["packageVersion"],
        base64_parameter=package["base64Parameter"],
    )


def declare(spec, declared):
    options = pulumi.ResourceOptions(
        version=spec.get("version"),
        provider=declared.get(spec.get("provider")),
        delete_before_replace=spec.get("options", {}).get("deleteBeforeReplace"),
    )
    kind = pulumi.ProviderResource if spec["type"].startswith(PROVIDER_PREFIX) else pulumi.CustomResource
    token = spec["type"].removeprefix(PROVIDER_PREFIX)
    package_ref = register(spec["package"]) if "package" in spec else None
    return kind(token, spec["name"], spec.get("inputs", {}), options, package_ref=package_ref)


def program():
    with open(Path(os.environ["TESTBED_STACK"], "program-runs.jsonl"), "a") as log:
        print(json.dumps("preview" if pulumi.runtime.is_dry_run() else "update"), file=log)
    declared = {}
    for spec in json.loads(Path(task["projectDir"], "resources.json").read_text()):
        declared[spec.get("key", spec["name"])] = declare(spec, declared)


def log_event(event):
    """Writes steps and findings as the CLI's own event log has them."""
    if finding := event.policy_event:
        fields = {"policyName": finding.policy_name, "enforcementLevel": finding.enforcement_level}
        entry = {"policyEvent": {**fields, "resourceUrn": finding.resource_urn, "message": finding.message}}
    elif step := event.resource_pre_event:
        entry = {"resourcePreEvent": {"metadata": {"op": step.metadata.op.value, "urn": step.metadata.urn}}}
    else:
        return
    with open(task["eventLog"], "a") as log:
        print(json.dumps(entry), file=log)


stack = automation.select_stack(
    task["stackName"], task["projectName"], program, opts=automation.LocalWorkspaceOptions(work_dir=os.getcwd())
)
for call in task["calls"]:
    Path(task["eventLog"]).write_text("")
    getattr(stack, call)(
        policy_packs=task["options"].get("policyPacks"),
        policy_pack_configs=task["options"].get("policyPackConfigs"),
        on_event=log_event,
        on_output=print,
    )
