stet_library(stet_core
  SOURCES
    value/json.cpp value/pattern.cpp value/payload.cpp value/schema.cpp value/value.cpp
    expression/evaluate.cpp expression/functions.cpp expression/parser.cpp expression/scanner.cpp
    expression/syntax.cpp
    subject/edit.cpp subject/glob.cpp subject/ignore.cpp subject/tree.cpp
    authority/sender.cpp
    evidence/comparison.cpp evidence/contract.cpp evidence/families.cpp evidence/health.cpp
    evidence/journey.cpp evidence/judge.cpp evidence/kept_cases.cpp evidence/statistics.cpp
    evidence/load_errors.cpp
    change/canary.cpp change/comparison.cpp change/conclusion.cpp change/coverage.cpp change/edit.cpp
    change/facts.cpp change/lines.cpp change/outcomes.cpp change/proof.cpp change/rust.cpp
    change/store.cpp
    ideas/ideas.cpp
    team/cron.cpp team/policy.cpp team/read_policy.cpp team/rights.cpp
    operations/address.cpp operations/agent_state.cpp operations/ledger.cpp
    operations/screen.cpp operations/track.cpp
    workflow/check_independence.cpp workflow/check_references.cpp workflow/document.cpp
    workflow/inputs.cpp
    workflow/limit_change.cpp workflow/model.cpp workflow/plan_base.cpp workflow/read.cpp workflow/read_adapter.cpp
    workflow/read_contract.cpp workflow/read_fleet.cpp workflow/read_roles.cpp
    workflow/read_source.cpp workflow/read_states.cpp workflow/read_tasks.cpp workflow/reader.cpp
    run/advance.cpp run/amendments.cpp run/assignment.cpp run/attempts.cpp run/baselines.cpp
    run/beginning.cpp run/brief.cpp run/budget.cpp run/capabilities.cpp run/children.cpp
    run/decide.cpp run/deciders.cpp run/draft.cpp run/evolve.cpp run/evolve_letters.cpp
    run/evolve_proof.cpp run/evolve_tasks.cpp run/fans.cpp run/ideas.cpp run/lifecycle.cpp
    run/matrix.cpp run/measuring.cpp run/plans.cpp run/proof.cpp run/question_for_agent.cpp
    run/questions.cpp run/results.cpp run/scope.cpp run/settlement.cpp run/signals.cpp run/state.cpp
    run/task_graph.cpp run/evolve_forks.cpp run/forks.cpp run/holdings.cpp run/offline.cpp
    run/agents.cpp run/evolve_agents.cpp run/evolve_mail.cpp run/evolve_track.cpp
    run/mail_receiving.cpp run/mail_sending.cpp run/roster.cpp run/track.cpp run/upkeep.cpp
    run/administration.cpp run/evolve_team.cpp run/pairings.cpp run/privacy.cpp run/terms.cpp
    run/doubts.cpp run/evolve_doubts.cpp run/withheld.cpp
  PUBLIC stet_base
  PRIVATE nlohmann_json::nlohmann_json PkgConfig::re2)

stet_library(stet_analysis
  SOURCES
    analysis/acceptance.cpp analysis/check.cpp analysis/dead_parts.cpp analysis/diagram.cpp
    analysis/exploration.cpp analysis/idle_work.cpp analysis/loops.cpp analysis/machine.cpp analysis/notations.cpp
    rehearsal/rehearse.cpp rehearsal/reports.cpp rehearsal/results.cpp rehearsal/script.cpp
  PUBLIC stet_core)
