import subprocess
import sys
import weakref

from tomlab.core.memory import remembering

# In a process of its own, since it changes the collector for good.
_LARGE_STUDY = """
import gc, time, weakref
from tomlab.core import memory
memory._LONG_PAUSE, memory._QUIET_SECONDS, memory._QUIET_SHARE = 0, 0.5, 0.5
class Row: pass
memory.keep_pauses_short()
with memory.making_cycles():
    figure = Row()
    gc.collect()
print(sum(isinstance(one, Row) for one in gc.get_objects()))
plain, cyclic = Row(), Row()
cyclic.itself = cyclic
gc.collect()
print(sum(isinstance(one, Row) for one in gc.get_objects()))
plain, cyclic = weakref.ref(plain), weakref.ref(cyclic)
print(plain() is None)
for _ in range(300):
    if cyclic():
        time.sleep(0.1)
print(cyclic() is None)
"""


def test_what_a_long_collection_found_alive_is_not_walked_again_and_is_freed_all_the_same():
    said = subprocess.run([sys.executable, "-c", _LARGE_STUDY], capture_output=True, text=True)
    assert said.stdout.split() == ["1", "0", "True", "True"], said.stderr


def test_a_large_files_rows_are_never_walked_and_the_collector_goes_on_afterwards():
    script = """
import gc
from tomlab.core.memory import making_rows
class Row: pass
for count in (10, 100_000):
    with making_rows():
        with making_rows():
            rows = [Row() for _ in range(count)]
        print(gc.isenabled())
    print(gc.isenabled(), sum(isinstance(one, Row) for one in gc.get_objects()))
"""
    said = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert said.stdout.split() == ["False", "True", "10", "False", "True", "0"], said.stderr


def test_an_object_that_remembers_its_answers_goes_with_its_last_reference():
    class Reader:
        def __init__(self):
            self.asked, self.double = [], remembering(self._double)

        def _double(self, number):
            self.asked.append(number)
            return 2 * number

    reader = Reader()
    assert [reader.double(n) for n in (1, 2, 1)] == [2, 4, 2]
    assert reader.asked == [1, 2]
    reader = weakref.ref(reader)
    assert reader() is None
