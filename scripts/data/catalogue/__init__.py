"""Generates the catalogue of architectures. docs/formats.md has the format of an entry.

1. Trace (tracing/): a class is built on the meta device from config values that record their arithmetic, so each
dimension comes with its formula, and every test of a field is noted.
2. Explore (learning/explorer.py): each field that was read is varied until every test has gone both ways.
3. Fit (learning/rows.py): presence, counts and dimensions are the smallest decision trees that fit every build. What
does not fit is optional or null.
4. Challenge (learning/model.py): new configs are built. A disagreement leads to a new fit, and at last to an unknown.
5. Bound (learning/domain.py): what no build showed becomes a condition under `unknown`.
6. Derive (library/config_rules.py): the config class is traced and fitted in the same way.
7. Verify (library/entry.py): plain builds of further configs are compared with the finished entry. What disagrees
becomes unknown.

Conversions, ties and ignore lists are read from the built model. diffusers' UNets, ControlNet and staged VAEs are
written out in diffusers_entries/, and must agree with the default build and with builds from random configs.

Sampling is evidence and not proof. It is blind to a number that leaves the trace (through numpy, say) and then meets a
threshold, and to a parent that treats one type of tower unlike the default type. `rope_parameters` is not traced. Rows
that layers share with each other, as in Zamba, are optional.

Entries are kept in .build/catalogue/ under a hash of the generator and the libraries' versions, so a run that was
stopped resumes. The log names each class that did not build, and each disagreement of the last step.
"""
