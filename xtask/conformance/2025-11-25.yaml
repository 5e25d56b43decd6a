# What `cargo xtask conformance` expects to fail at 2025-11-25. Any other failure fails the run, and so
# does an entry that passes.
server:
  # Deskhand declares only tools. These need prompts, completions, resources or logging, and get
  # "method not found".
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
  - resources-subscribe
  - resources-unsubscribe
  - logging-set-level
  - tools-call-with-logging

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

  # These call example tools that ask the client for something. Deskhand only ever asks for an
  # approval, which tests/suite/http checks.
  - elicitation-sep1034-defaults
  - elicitation-sep1330-enums
  - tools-call-elicitation
  - tools-call-sampling
