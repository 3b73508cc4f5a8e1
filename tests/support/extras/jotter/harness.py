from minerd.harnesses.harness import Harness, default_origin, home_of

HARNESS = Harness(
    name="jotter",
    title="Jotter",
    package=__package__,
    history_folders=lambda env, _: [(home_of(env) / ".jotter", default_origin("Jotter"))],
    instruction_folder=lambda env, _: home_of(env) / ".jotter",
    session_id_variable="JOTTER_SESSION",
)
