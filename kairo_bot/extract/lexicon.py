"""The English that people use about incidents.

Phrases are separated by commas. `a/b` is either word, `a?` may be left out, and `_` joins the words of one
alternative. Contractions are written out, and `;` stands for any pause. A phrase inside a longer one
does not count.
"""

from enum import Enum, auto

from kairo_bot.core.terms import word_set


class Cue(Enum):
    CAUSE = auto()  # names the cause outright
    BECAUSE = auto()  # says that one thing led to another
    LINK = auto()  # a weaker word that may imply a cause, such as "after"
    FOUND = auto()
    FAULT = auto()
    OMISSION = auto()  # something was missing, or had changed unnoticed
    CHANGE = auto()
    TROUBLE = auto()
    REPORT = auto()  # how the trouble was seen from outside
    REMEDY = auto()  # "restarted", "rolling back"
    BARE_REMEDY = auto()  # "restart", which could also be a noun or a plan
    DEED = auto()  # "we wiped": found by its grammar, whatever the verb
    CHECK = auto()
    FIXED = auto()  # ties a recovery to what brought it
    RECOVERED = auto()
    PARTIAL = auto()
    FAILED = auto()
    HARMFUL = auto()
    CLEARED = auto()  # a suspect turned out to be innocent
    STILL = auto()
    PLANNED = auto()
    GUESS = auto()
    HISTORY = auto()  # about some earlier incident
    PROCESS = auto()  # about running the incident, not about the system
    VENDOR = auto()
    THEIR_FAULT = auto()
    OUR_FAULT = auto()
    NOTHING = auto()  # an idiom that would otherwise pass for a cue


BACK_REFERENCES = word_set("this that it but however no unfortunately neither nothing")

_IT = (
    "it/this/that/things/everything/the_issue/the_issues/the_problem/the_problems/the_incident/the_outage"
    "/the_error/the_errors/the_situation/the_impact/service/the_service/the_site/the_alert"
)
_SOLVED = "fixed/resolved/solved/mitigated/remediated/corrected/addressed/rectified/remedied/cured"
_SOLVES = "fixes/resolves/solves/mitigates/fixing/resolving/solving/mitigating/restoring/restores"
_SOLVE = "fix/resolve/solve/mitigate/remediate/correct/address/rectify/restore/recover/unblock/alleviate"
_BE = "is/are/was/were"
_METRIC = (
    "latency/latencies/errors/error/rate/rates/load/usage/traffic/lag/times/utilization/utilisation"
    "/pressure/demand/volume"
)

_REMEDY_VERBS = """
add adjust apply ban block bounce bump bypass cancel change clean clear configure cordon correct create
deactivate decrease delete deploy disable divert double downgrade drain drop enable expand extend flush
force free grant halt hotfix implement import increase install invalidate isolate kick kill limit lower
merge migrate modify move patch pause pin point promote provision prune purge push raise reactivate reattach
reboot reconfigure reconnect recreate recycle redeploy redirect reduce reenable refresh regenerate register
reindex reinstall reinstate reissue relaunch release reload remove rename renew replace replay reprocess
reroute reschedule resend resize restart restore resubmit resume resync retrigger retry revert revoke rotate
route scale shift ship stop suspend swap switch terminate throttle toggle truncate tune unblock uncordon
uninstall unlock update upgrade upsize vacuum wipe yank
"""
_DOUBLED = {"ban", "drop", "pin", "ship", "stop", "swap"}


def _stem(verb: str) -> str:
    return verb + verb[-1] if verb in _DOUBLED else verb.removesuffix("e")


def _past(verb: str) -> str:
    return verb[:-1] + "ied" if verb[-1] == "y" and verb[-2] not in "aeo" else _stem(verb) + "ed"


_DONE = ",".join(f"{_past(verb)}/{_stem(verb)}ing" for verb in _REMEDY_VERBS.split())
_VERBS = "/".join(_REMEDY_VERBS.split())
_BARE = ",".join(f"{verb}/{verb}s/{verb}es" for verb in _REMEDY_VERBS.split())

PHRASES = {
    Cue.CAUSE: f"""
        root/underlying/primary/direct/proximate/immediate/real/actual/main/likely/probable cause/causes,
        rca, caused/triggered/introduced by, cause/culprit/trigger/reason {_BE}/turned/appears/seems,
        culprit, the cause/reason/source of/for, as the cause, traced it/this? back? to,
        tracked it/this? down to, stemmed/stems/resulted/originated/arose from,
        attributed/attributable to, {_BE} the/a result of, {_BE} due/down to, turned/turns out,
        happened/occurred/arose/failed because/when/due_to, this/it was/is because,
        the/underlying/real/core problem/issue was/is that/a/an/the/in/with,
        caused/triggered/causing the/this/an outage/incident/issue/problem/failure/downtime,
        boiled down to, to blame, was/were responsible, root caused,
        not know/understand why/what_caused""",
    Cue.BECAUSE: """
        because, due/owing to, led/leads/leading to, resulted/resulting/results in,
        as a result/consequence, caused/causes/causing/cause, triggered/triggering,
        which/this meant/means/made/makes/left/prevented, meaning, therefore, ; so/since/as,
        consequently, in turn, preventing, prevented, so the/it/they/no/all/every/some/when,
        since the/it/they/no/we/this, thus, hence, as it/they, side effect, knock on""",
    Cue.LINK: "which, when, after, until, however, but, unfortunately, coincided/combined with, combination",
    Cue.FOUND: """
        found/finds, discovered/discovers, identified/identifies, determined,
        realised/realized/realise/realize, revealed/reveals, diagnosed, figured out, narrowed, pinpointed,
        showed/shows that, spotted, confirmed that/a/an, concluded""",
    Cue.FAULT: """
        bug/bugs/buggy, regression, defect, flaw, typo, mistake, mistakenly, accidentally/accidental,
        inadvertently/inadvertent, unintentionally/unintended, erroneously/erroneous,
        incorrect/incorrectly, wrong/wrongly, misconfigured/misconfiguration, malformed, invalid, faulty,
        bad, missing, lacked/lack, expired/expiry/expiration, leak/leaked/leaking/leaks, race condition,
        deadlock/deadlocked, exhausted/exhaustion/exhausting, ran/run/running/runs out of,
        out of memory/disk/space, oom, filled/filling up?, overflow/overflowed, exceeded/exceeding,
        hit/reached/hitting the/a/its/our, saturated/saturation/saturating,
        overloaded/overload/overwhelmed/overwhelming, insufficient, not enough,
        too small/low/high/many/large/short/big/much/few, incompatible/incompatibility,
        mismatch/mismatched, corrupt/corrupted/corruption, stale, outdated, deprecated,
        conflict/conflicting, contention, unbounded, infinite, runaway, unindexed, thundering herd,
        unhandled, forgot/forgotten, breaking change, no longer,
        not configured/set/updated/renewed/enabled, ddos, attack, overwrote, overwritten, duplicate,
        quota, unexpectedly, destroyed, misbehaving, should have, supposed/meant to, left over, leftover,
        tied up, starved/starving/starvation, was/were/is/became full, consumed/consuming,
        flood/flooded/flooding, surge, hardware/disk/power/network failure, edge case, rogue, silently,
        did not account/handle/have/include/support""",
    Cue.OMISSION: """
        not, never, without, only, instead of, had, had been, both, default, assumption,
        limit/limits/threshold, reached/crossed, there was/were/is no, new/old version""",
    Cue.REPORT: """
        reported/reports/reporting/report, customers/customer/users/user/visitors/clients, alerted,
        complaints, minutes/hours, alert/alerts/alarm/alarms, firing/fired/fires""",
    Cue.CHANGE: """
        deployment/deployments, rollout, migration, commit, pr, pull request, config, configuration,
        change, changes, upgrade, release, deploy, update, maintenance, refactor/refactoring, script,
        setting, introduced""",
    Cue.TROUBLE: f"""
        outage/outages, down, downtime, unavailable/unavailability, unreachable, unresponsive,
        inaccessible, offline, error/errors/erroring, fail/fails/failed/failing/failure/failures,
        timeout/timeouts, timed/timing/time out, slow/slowly/slowness/slowdown, latency,
        degraded/degradation, disruption, crash/crashed/crashes/crashing,
        crashloop/crashlooping/crashloopbackoff, oomkilled, stuck, hung/hang, hanging, broken/broke,
        unable, could/can not, not working/loading/responding/starting/able, unhealthy,
        alert/alerts/alerted/alarm/alarms, firing/fired/fires, spike/spiked/spikes/spiking, elevated,
        backlog, lag, delayed/delays, refused, rejected, denied, exception/exceptions, 5xx,
        500/502/503/504/404/403/429, 500s/502s/503s/504s/404s, reported/reports/reporting,
        stopped successfully, dropping/dropped packet/packets, rejecting/refusing, evicted,
        increased number, in/stuck terminating,
        blocked all/writes, increased/increasing/increase_in {_METRIC},
        {_METRIC} increased/increasing/increases/doubled,
        incident/impact/problem begins/began/starts/started, start of the? incident/impact""",
    Cue.REMEDY: f"""
        {_DONE}, decided/chose/opted/had/able/managed to {_VERBS}/roll/fail/turn,
        rolled/rolling it/this/that/them? back/out/forward/over, rolled/rolling,
        failed/failing over, turned/turning/shut/shutting it/them? off/on, shut/shutting down,
        spun/spinning up, backed/backing out, brought/bringing it/them? up/back,
        took/taking it/them? out/offline, reran/rerunning/rerun, rebuilt, rebuilding,
        re ran/run/running/enabled/enabling/created/started/deployed/added/applied, reset, resetting,
        undid, undone, depooled/repooled/depooling, whitelisted/allowlisted/blacklisted, flipped,
        power cycled/cycling, flipping, manually, rate limited/limiting, cut over, cancelled/cancelling,
        backfilled, rewrote,
        switched/fell/falling back, went/going back to, to the? previous/prior/last_known/known_good,
        was/were/is set, we set, we ran, asked for, requested, granted""",
    Cue.BARE_REMEDY: f"""
        {_BARE}, roll/rolls it/this/that? back/out, rollback, failover, fail/fails over,
        turn/turns off/on, set/sets, rebuild/rebuilds, fix, workaround, mitigation, depool/repool, undo,
        flip, spin up, shut down""",
    Cue.CHECK: """
        checked/checking, looked/looking at/into/through, inspected/inspecting, examined, reviewed,
        verified, investigated/investigating, dug into,
        tried/trying/attempted/attempting/attempt/attempts""",
    Cue.FIXED: f"""
        {_SOLVED}/restored/recovered/stopped {_IT}? by/with/via/through/after/when/once,
        {_SOLVED}/{_SOLVES}/restored/cleared/ended {_IT}, to {_SOLVE} {_IT}, to {_SOLVE},
        which/that/this/it {_SOLVED}/{_SOLVES}/worked/restored/helped, that/this/it did it,
        did the trick, sorted it/this/that/things out, to bring/get {_IT} back,
        fix/solution/resolution/workaround/mitigation/remedy was/is/involved/consisted,
        as a/an immediate/temporary/quick? workaround/mitigation/fix/stopgap, stopped the bleeding,
        brought/bringing {_IT} back, worked, self healed/heals/resolved/recovered, relieved,
        allowed/allowing {_IT} to recover, recover/recovered/resolved/fixed/corrected by? itself,
        recovered/resolved on its/their own, without any? intervention""",
    Cue.RECOVERED: f"""
        {_SOLVED}, recovered/recovers/recovering/recovery, {_BE}/been/fully/service/services restored,
        {_BE} fully restored, back to normal/baseline/healthy/green/zero/expected/usual,
        no more/further errors/alerts/failures, {_BE}/came/comes/come/coming back, back up/online,
        returned/returns/return/returning to normal/baseline/expected/usual, normal operation/operations,
        working/works/healthy/available/up/green/stable/succeeding/flowing/good/fine again/now,
        all clear/good, stabilized/stabilised/stabilizes/stabilises, normalized/normalised,
        subsided/subside/subsides, self healed/heals/resolved, went/goes/gone away,
        began/started succeeding/working/flowing, going out/through again,
        backlog/queue was? drained/cleared, confirmed working, {_BE} gone, fully operational,
        up and running, working as intended/expected,
        errors/alerts/alert/alarms {_BE}? stopped/stop/cleared/clear/clears/ceased/dropped/dropping/gone,
        incident/outage/impact ends/ended/over/closed, end of the? incident/outage/impact, caught up,
        we are good, been flowing/working/stable/fine/healthy,
        booted/started/worked/delivered/processed/served normally,
        looks/looking good/better, service/services/traffic resumes/resumed, repaired""",
    Cue.PARTIAL: """
        partially/partly/partial, temporarily helped/fixed/resolved/mitigated/improved, temporary relief,
        helped a/some/somewhat/slightly/briefly/temporarily/for/but, helped a bit/little,
        slightly/bit better, bought us? some? time, some/slight/brief improvement, only/briefly helped,
        better but, for a few minutes only, only for a/some""",
    Cue.FAILED: """
        no/without/little any? change/effect/difference/improvement/luck/success/joy/dice/avail,
        not help/helping/helped/work/improve/succeed/change_anything/do_anything/make_a_difference,
        nothing changed, errors/issue/problem continue/continues/remain/remains,
        no lasting/noticeable/visible/real/significant change/effect/improvement/relief, no relief,
        unsuccessful/unsuccessfully, ineffective, in vain, nope, same error/errors/thing/result,
        persisted/persists/persist, but the? issue/problem/errors continued/remained/returned/came_back,
        rollback/restart/failover/attempt/revert fails/failed,
        but it/this/that/this_also/it_also? fails/failed, fails/failed in the same, did nothing,
        without any? result/results, which/this/that did not""",
    Cue.HARMFUL: """
        worse, worsened/worsening, exacerbated/exacerbating, aggravated, backfired,
        compounded the problem, this/that/which was a mistake""",
    Cue.CLEARED: f"""
        ruled/rule/ruling it/that? out, red herring, dead end, false lead,
        not the root? cause/problem/issue/culprit, {_BE}/be/proved unrelated, not related,
        nothing obvious/unusual/there/wrong/suspicious/odd/found/in, found/showed/shows/revealed nothing,
        {_BE}/looks/look/looked/seems/seemed/appeared/all fine/clean/ok,
        looks/look/looked/seems/seemed/appeared normal/healthy, no anomalies""",
    Cue.STILL: "still, continued/continues/continue to",
    Cue.PLANNED: """
        will, would, should, shall, must, could have, need/needs to, plan/planning/intend/going/want to,
        going forward, in the? future, next time, to prevent/avoid this/a/similar/recurrence/it, todo,
        follow up, action item/items, we are working/investigating, consider, long term, ideally, let us,
        if we""",
    Cue.GUESS: """
        initially/first/originally thought/suspected/believed/assumed, suspected/suspect/suspects,
        assumed, hypothesis, theory, maybe, perhaps, might, could be, not sure, wonder/wondering,
        we could, can/could/may cause/lead/result, may have""",
    Cue.HISTORY: """
        previous/earlier/past/similar incident/incidents/outage/outages, in the past ;, last time""",
    Cue.PROCESS: """
        was noticed/detected/reported by, should have noticed/caught/known/seen,
        added/adding a/an? monitoring/alert/alerts/alerting/test/tests,
        incident was/is? declared/opened/created/channel/commander/call/response/report/review, declared,
        status page, statuspage, paged, acknowledged/acknowledges, escalated, joined/joins, announced,
        announcement, informed, notified, communicated/communication/comms, postmortem, post mortem,
        apologize, apologise/apologies/sorry, this document/report/post,
        investigation started/starts/begins/began/commenced, refunds/credits/communications,
        debug log/logs/logging, to understand, update/updates sent/send/posted,
        users/customers were? updated, ticket, tweet/tweeted, all times, meeting,
        root cause analysis/discovery/investigation, raised an/a issue/case/ticket/incident/support,
        severity, runbook, documentation""",
    Cue.VENDOR: """
        vendor, provider, third party, upstream service/api, isp, carrier, registrar, supplier, aws,
        amazon, azure, gcp, google, gke, eks, aks, cloudflare, fastly, akamai, github, stripe, twilio,
        razorpay, paypal, adyen, auth0, okta, sendgrid, mailgun, datadog, heroku, digitalocean, hetzner,
        ovh, linode, vercel, netlify, docker hub, dockerhub, quay, snowflake, salesforce, microsoft,
        fivetran, s3""",
    Cue.THEIR_FAULT: """
        on/at their side/end, their status page, their outage/incident/fault, not us,
        not on our side/end,
        vendor/provider/upstream/party/carrier side? outage/incident/issue/failure/fault,
        vendor/provider side, outside of? our control""",
    Cue.OUR_FAULT: """
        our own/latest/last/new/recent? deploy/deployment/release/change/code/config/configuration,
        our own? bug/fault/mistake/script/logic/retry, on our side/end, human/operator error,
        we accidentally/mistakenly/inadvertently/deployed/shipped/introduced/merged/forgot/released/pushed,
        bad/faulty deploy/deployment/release/config/migration/commit, code/config/configuration change,
        a/the/last/latest deploy""",
    Cue.NOTHING: """
        went wrong, single root cause, no actual? fix/fixes was/were/has_been/have_been applied,
        a fix is/has being/been implemented, fixed size/number/width/length/interval,
        worked on/with/through/together,
        time to recovery/resolve/fix/mitigate/restore, disaster recovery,
        scroll/drill/narrow/write down, change management, at this/that/some point, due diligence,
        not found, limited to, moving forward""",
}
