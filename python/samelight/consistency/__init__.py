"""From links to corrections. `steps.py` gives the steps in order, and docs/method.md the energy.

Within this package, curves are arrays of shape (3, photos, parameters), and tones run from 0 to 1.

A photo's curves are found three times over. The *minimum* of the energy makes each group agree. The
*targets* add the group's look, which its *leaders* or its references set. *Protection* then goes as
near the targets as each photo's *limits* allow. A link is *exact* if only the camera differed.
"""
