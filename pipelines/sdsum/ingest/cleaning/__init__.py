"""Takes out of a track whatever was not said. Every format goes through `steps.cleaned`."""
