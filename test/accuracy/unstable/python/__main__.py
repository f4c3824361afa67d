"""A resource whose name begins with "quiet" must never be reported. Every other is an unstable pattern."""
import datetime
import os
import time
import uuid

import pulumi

HOSTS = ["alpha", "bravo", "charlie", "alpha"]
VERSION = "1.0.0"


class Resource(pulumi.CustomResource):
    def __init__(self, type_, name, inputs, **options):
        super().__init__(type_, name, inputs, pulumi.ResourceOptions(version=VERSION, **options))


def unique(items):
    return list(set(items))


Resource("acme:index:Pool", "set-in-helper", {"hosts": unique(HOSTS)})
Resource("aws:s3/bucket:Bucket", "clock-in-name", {"bucket": f"logs-{int(time.time() * 1000)}"})
Resource("aws:s3/bucket:Bucket", "guid-as-name", {"bucket": str(uuid.uuid4())})
stamp = datetime.datetime.now().strftime("%Y%m%d%H%M%S")
Resource("aws:rds/instance:Instance", "clock-in-snapshot", {"finalSnapshotIdentifier": f"final-{stamp}"})

Resource("acme:index:Pool", "quiet-sorted-set", {"hosts": sorted(set(HOSTS))})
Resource("acme:index:Pool", "quiet-dict", {"hosts": list(dict.fromkeys(reversed(HOSTS)))})
Resource("acme:index:Pool", "quiet-sorted-listing", {"files": sorted(os.listdir("site"))})
Resource("acme:index:Pool", "quiet-listing-in-map", {"files": {name: len(name) for name in set(os.listdir("site"))}})
Resource("acme:index:Pool", "quiet-ignored-guid", {"token": str(uuid.uuid4())}, ignore_changes=["token"])
Resource("acme:index:Set", "quiet-provider-set", {"hosts": unique(HOSTS)})
for name in set(os.listdir("site")):
    Resource("acme:index:File", f"quiet-file-{name}", {"key": name})
