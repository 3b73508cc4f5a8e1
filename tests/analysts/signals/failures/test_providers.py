def test_errors_group_by_provider_and_cause_and_propose_no_rule(session):
    for model, text in [
        ("acme/small", "429 slow down"),
        ("acme/large", "Rate limit reached.\nTry again in 2s."),
        ("acme/large", "terminated"),
        (None, "500"),
        (None, ""),
    ]:
        session.add(text, "harness", "provider-error", model=model)
    drafts = session.drafts("provider-error")
    assert [(draft.title, len(draft.citations), draft.proposal) for draft in drafts] == [
        ("Requests to acme hit a rate limit", 2, None),
        ("Requests to acme are cut off", 1, None),
        ("Requests to the provider fail with server errors", 1, None),
    ]
