/* The bonds that the distances between atoms show. Of two atoms, the larger is the finder. */
#ifndef PHOTIC_LOAD_COMMON_MOLECULE_BOND_SEARCH_H
#define PHOTIC_LOAD_COMMON_MOLECULE_BOND_SEARCH_H

#include "load/common/molecule/molecule.h"

/* They come in the order of their finders. False when memory runs out. */
bool bonds_by_distance(const molecule *molecule, bond_list *bonds);

/* With its finder first, as if it had been found by distance. */
bond bond_between(const molecule *molecule, uint32_t one, uint32_t other);

#endif
