// The parser, checker, patcher and repacker are the same for every schema, so only opening.cpp compiles them.
#ifndef POLYGLOT_CONFORM_OPENING_HPP
#define POLYGLOT_CONFORM_OPENING_HPP

#include "../polyglot/runtime.hpp"

#ifndef POLYGLOT_CONFORM_EXTERN
#define POLYGLOT_CONFORM_EXTERN extern
#endif

namespace polyglot::detail {

POLYGLOT_CONFORM_EXTERN template const schema_tables* lasting_tables<>(std::string_view);
POLYGLOT_CONFORM_EXTERN template failure updates::load_image<>(source&&, open_options&, const schema_tables&, bool,
                                                               storage&, image&, u64&);

}  // namespace polyglot::detail

#endif
