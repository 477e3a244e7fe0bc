import numpy as np

from upcard_kit.house.networks import Network


def test_every_layer_adds_its_bias_and_only_the_last_can_go_below_zero():
    hidden, output = np.array([[1.0, -1.0], [0.5, 0.5]]), np.array([[-2.0], [10.0], [1.0]])
    _, units, answer = Network([hidden, output]).activations(np.array([[3.0]]))
    assert units.tolist() == [[3.5, 0]]
    assert answer.tolist() == [[-6]]
