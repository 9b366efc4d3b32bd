// The observable model. A generated header includes this if its schema has one. See docs/cpp-model.md.
#ifndef POLYGLOT_MODEL_HPP
#define POLYGLOT_MODEL_HPP

#include "runtime.hpp"

#include "model/children.hpp"
#include "model/links.hpp"
#include "model/values.hpp"

#endif
