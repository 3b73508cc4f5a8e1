import pytest

_PORTABLE = "from minerd.base import linux; linux.AVAILABLE = False"


@pytest.fixture(params=["native", "portable"])
def home(home, request):
    """Each test of ownership also takes the way that macOS does."""
    if request.param == "portable":
        home.customize(_PORTABLE)
    return home
