import numpy as np
import pytest

from hardwire.simulation.ctrn.runge_kutta import WORK_ROWS, advance


@pytest.mark.parametrize("lag", [0.0, 0.5, 1.0, 2.3, 50.0])
def test_a_step_reads_no_row_that_is_not_yet_written(lag):
    def stepped(unwritten):
        ring, work = np.full((64, 1), unwritten), np.full((WORK_ROWS, 1), unwritten)
        ring[0] = 1.0
        neuron = np.array([0, 1]), np.array([0]), np.array([-2.0]), np.array([lag]), np.array([0.1])
        advance(*neuron, 1.0, np.zeros((1, 1)), np.zeros(8, np.int64), 0, ring, work)
        return ring[:9, 0].tolist()

    assert stepped(np.nan) == stepped(0.0)
