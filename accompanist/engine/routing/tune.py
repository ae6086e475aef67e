"""Starting, pausing and ending a tune."""

from collections.abc import Callable

from accompanist.engine.components import Components


def start(components: Components, time: float) -> None:
    components.transport.listen()
    tell_clock(components, time, lambda: components.clock.start(time))


def pause(components: Components, time: float) -> None:
    """There is no next beat for now."""
    components.changes.silence(time)
    components.transport.pause()
    components.clock_out.stop(time)


def clear(components: Components, time: float) -> None:
    pause(components, time)
    components.band.reset()
    components.choice.restart()
    components.transport.reset()


def end_tune(components: Components, time: float) -> None:
    clear(components, time)
    components.clock.reset(time)


def stop(components: Components, time: float) -> None:
    end_tune(components, time)
    components.transport.stop()
    components.clock.stop(time)


def tell_clock(components: Components, time: float, news: Callable[[], None]) -> None:
    """A DAW that takes over, or hands back, begins a new tune."""
    clock = components.clock
    external = clock.external
    news()
    if external != clock.external:
        clear(components, time)
