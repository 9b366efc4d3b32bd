#define POLYGLOT_CONFORM_EXTERN
#include "opening.hpp"
