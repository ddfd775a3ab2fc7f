"""The words that Botium knows at the start of a line."""

# Each with its matching mode, and whether all of its arguments must match.
TEXT_ASSERTERS = {
    f"{name}{suffix}": (f"{mode}{case}", name.endswith("_ALL"))
    for name, mode in {
        "TEXT": "equals",
        "TEXT_EQUALS": "equals",
        **dict.fromkeys(("TEXT_CONTAINS_ANY", "TEXT_CONTAINS_ALL"), "include"),
        **dict.fromkeys(("TEXT_WILDCARD_ANY", "TEXT_WILDCARD_ALL"), "wildcard"),
        **dict.fromkeys(("TEXT_WILDCARDEXACT_ANY", "TEXT_WILDCARDEXACT_ALL"), "wildcardExact"),
        **dict.fromkeys(("TEXT_REGEXP_ANY", "TEXT_REGEXP_ALL"), "regexp"),
    }.items()
    for suffix, case in (("", ""), ("_IC", "IgnoreCase"))
}

ASSERTERS = {
    *TEXT_ASSERTERS,
    *(f"{element}{count}" for element in ("BUTTONS", "MEDIA", "CARDS") for count in ("", "_COUNT", "_COUNT_REC")),
    *("INTENT", "INTENT_UNIQUE", "INTENT_CONFIDENCE", "ENTITIES", "ENTITY_VALUES", "ENTITY_CONTENT"),
    *("JSON_PATH", "JSON_PATH_COUNT", "RESPONSE_LENGTH", "FORMS", "TEXT_WER"),
    *("BOT_CONSUMED", "BOT_UNCONSUMED_COUNT", "PAUSE_ASSERTER"),
}

CONDITIONAL_HOOKS = {
    f"CONDITIONAL_STEP_{basis}"
    for basis in ("TIME_BASED", "BUSINESS_HOURS", "CAPABILITY_VALUE_BASED", "JSON_PATH_BASED")
}
MEMORY_HOOKS = {f"{verb}_SCRIPTING_MEMORY" for verb in ("SET", "ASSIGN", "CLEAR")}
HOOKS = {
    *CONDITIONAL_HOOKS,
    *MEMORY_HOOKS,
    *("PAUSE", "WAITFORBOT", "INCLUDE", "UPDATE_CUSTOM", "SKIP_BOT_UNCONSUMED"),
    *("CONVO_STEP_PARAMETERS", "ORDERED_LIST_TO_BUTTON"),
}

INPUTS = {"BUTTON", "MEDIA", "FORM"}

# Scripting memory's own functions, whose values are only known as Botium runs.
FUNCTIONS = {
    *(f"${name}{form}" for name in ("now", "date", "time") for form in ("", "_EN", "_DE", "_ISO")),
    *("$time_HH_MM", "$time_HH", "$time_H_A", "$timestamp", "$tomorrow", "$yesterday", "$date_add", "$date_subtract"),
    *("$year", "$month", "$month_MM", "$day_of_month", "$day_of_week", "$random", "$random10", "$uniqid"),
    *("$projectname", "$testsessionname", "$testcasename", "$env", "$cap", "$msg", "$func"),
}
