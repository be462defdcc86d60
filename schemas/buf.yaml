# `scripts/buf` lints the schemas by these rules.
version: v2
lint:
  use: [STANDARD]
  except:
    # A service's name is in every URL, as in /stet.v1.Runs/Start, and clients depend on those.
    - SERVICE_SUFFIX
  ignore_only:
    # Several services have a `List`, so messages say what they are about, as `ListIdeasRequest` does.
    # Generated clients depend on those names.
    RPC_REQUEST_STANDARD_NAME: &settled
      - stet/v1/api.proto
      - stet/v1/operations_api.proto
      - stet/v1/teams_api.proto
    RPC_RESPONSE_STANDARD_NAME: *settled
    # A decision begins at `STEP_TO_ASK`, so there zero has a meaning. No client sees this file.
    ENUM_ZERO_VALUE_SUFFIX:
      - stet/v1/state.proto
