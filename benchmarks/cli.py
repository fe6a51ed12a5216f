from benchmarks.common import median, scratch_world, timed, within


def measure():
    with scratch_world(5000) as world:

        def seconds(*arguments):
            return median(lambda: timed(lambda: world.cli(*arguments).check_returncode()))

        yield within("`felix --help`", seconds("--help"), 0.2)
        yield within("`felix ticket list`, 5,000 tickets, no board", seconds("ticket", "list"), 0.5)
        world.board()
        yield within("The same beside a board", seconds("ticket", "list"), 0.5)
