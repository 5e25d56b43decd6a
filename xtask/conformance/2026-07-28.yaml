# What `cargo xtask conformance` expects to fail at 2026-07-28. Any other failure fails the run, and so
# does an entry that passes.
server:
  # Deskhand declares only tools. These need prompts, completions or resources, and get "method not
  # found". The caching hints of tools/list are checked, and pass.
  - completion-complete
  - prompts-get-embedded-resource
  - prompts-get-simple
  - prompts-get-with-args
  - prompts-get-with-image
  - prompts-list
  - resources-list
  - resources-read-binary
  - resources-read-text
  - resources-templates-read
  - sep-2164-resource-not-found
  - input-required-result-non-tool-request
  - caching:sep-2549-prompts-list-caching-hints
  - caching:sep-2549-resources-list-caching-hints
  - caching:sep-2549-resources-templates-list-caching-hints

  # These call tools of the suite's own example server, such as `test_simple_text`, and are told that
  # there is no such tool. tests/suite/http checks text, images, errors and progress with real tools.
  - json-schema-2020-12
  - tools-call-audio
  - tools-call-embedded-resource
  - tools-call-error
  - tools-call-image
  - tools-call-mixed-content
  - tools-call-simple-text
  - tools-call-with-progress

  # These call example tools that answer `input_required`. Deskhand answers so only for an approval,
  # and tests/suite checks that its state is bound to one call on one desktop, and good once.
  - input-required-result-basic-elicitation
  - input-required-result-basic-list-roots
  - input-required-result-basic-sampling
  - input-required-result-capability-check
  - input-required-result-ignore-extra-params
  - input-required-result-missing-input-response
  - input-required-result-multi-round
  - input-required-result-multiple-input-requests
  - input-required-result-request-state
  - input-required-result-result-type
  - input-required-result-tampered-state

  # "Not testable" without the example server's diagnostic tools. The scenario's other checks pass.
  - server-stateless:sep-2575-http-server-no-independent-requests-on-stream
  - server-stateless:sep-2575-missing-capability-http-400
  - server-stateless:sep-2575-server-no-log-without-loglevel
  - server-stateless:sep-2575-server-rejects-undeclared-capability

  # "Not testable": no argument is mirrored into a header with `x-mcp-header`. A handle in a header
  # would end up in the logs of proxies.
  - http-custom-header-server-validation
