action_endpoint:
  url: ${ACTIONS_URL}
