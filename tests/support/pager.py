"""Invented Prometheus alerts, in the layouts that Alertmanager and Grafana give them."""

from tests.support.driver import alert

LAYOUTS = ("labelled", "title", "by_namespace", "grafana")
EXPORTER = {"job": "kube-state-metrics", "service": "monitoring-kube-state-metrics", "instance": "10.1.0.7:8080"}


def volume(cluster="staging-eu1", claim="data-orders-0", **more):
    labels = {"alertname": "VolumeFillingUp", "cluster": cluster, "namespace": "db", "persistentvolumeclaim": claim}
    return labels | {"severity": "warning"} | more, f"The volume {claim} in {cluster} is only 4.2% free."


def crashing(app="ledger-api", suffix="7d9fkq2xbc-x2k4q", **more):
    labels = {"alertname": "PodCrashLooping", "cluster": "prod-eu1", "namespace": "payments", "container": app}
    return labels | {"pod": f"{app}-{suffix}"} | EXPORTER | more, f"Pod {app}-{suffix} keeps restarting."


def title(labels, group_by=("alertname",)):
    names = sorted(labels, key=lambda name: (name != "alertname", name))
    head, tail = (" ".join(labels[n] for n in names if (n in group_by) == inside) for inside in (True, False))
    return f"{head} ({tail})".strip()


def listed(labels, description):
    return f"Description: {description}\nDetails:\n" + "".join(f" • {n}: `{v}`\n" for n, v in sorted(labels.items()))


def parts(firing, layout):
    labels, description = firing
    if layout == "grafana":
        labels = labels | {"grafana_folder": "Alerts"}
        rows = "".join(f" - {name} = {value}\n" for name, value in sorted(labels.items()))
        body = f"Firing\n\nValue: A=1\nLabels:\n{rows}Annotations:\n - description = {description}"
        return title(labels, ("alertname", "grafana_folder")), body
    group_by = ("namespace",) if layout == "by_namespace" else ("alertname",)
    return title(labels, group_by), listed(labels, description) if layout == "labelled" else ""


def text(firing, layout="labelled"):
    return "[FIRING:1] " + "\n".join(parts(firing, layout)).strip()


def event(firing, layout="labelled", channel="C1", state="FIRING:1"):
    return alert(*parts(firing, layout), channel, state)


def group_event(*firings, group_by=("namespace",), channel="C1", state=None):
    common = dict(set.intersection(*(set(labels.items()) for labels, _ in firings)))
    body = "".join(listed(*firing) for firing in firings)
    return alert(title(common, group_by), body, channel, state or f"FIRING:{len(firings)}")


def webhook(*members):
    """Each member is a firing and its status. They are grouped by namespace."""
    alerts = [{"status": s, "labels": labels, "annotations": {"description": says}} for (labels, says), s in members]
    status = "firing" if any(each["status"] == "firing" for each in alerts) else "resolved"
    group = {"namespace": alerts[0]["labels"]["namespace"]}
    return {"status": status, "alerts": alerts, "groupLabels": group, "groupKey": f"{{}}:{group}"}
