"""Takes out whatever was not said, and checks the times. Every format goes through `steps.cleaned`."""
