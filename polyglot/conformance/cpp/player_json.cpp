// The only unit that sees nlohmann/json, which is slow to compile.
#include "../polyglot/saves_json.hpp"
#include "player_core.hpp"

namespace polyglot::conformance {

result<document> read_json(std::string_view save) { return detail::json_reader::read(save); }
result<std::string> json_of(const result<document>& save) { return detail::json_text(save, -1); }

}  // namespace polyglot::conformance
