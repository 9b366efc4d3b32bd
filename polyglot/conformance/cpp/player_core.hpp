// What the two halves of the player know of each other. See polyglot/conformance/model/protocol.py.
#ifndef POLYGLOT_PLAYER_CORE_HPP
#define POLYGLOT_PLAYER_CORE_HPP

#include "../polyglot/saves.hpp"

namespace polyglot::conformance {

/// A schema without a model needs only the operations that save and load.
inline constexpr bool plays_model = POLYGLOT_PLAYER_MODEL;

using detail::document;
using form = document::form;
using arguments = std::span<const document>;

struct absent {};

inline document text_of(std::string_view content) { return document::of(form::text, content); }
inline std::span<const std::uint8_t> content_of(const document& one) {
    return {detail::bytes_at(one.text.data()), one.text.size()};
}

template <class T>
T must(result<T> outcome) {
    if (!outcome) throw model_error(outcome.error());
    return std::move(*outcome);
}

void read_value(const detail::shape& type, const document& from, void* value);
detail::held_value read_key(const detail::shape& type, const document& from);
/// The fields in the object's save.
document data_of(detail::subject object);

/// In player_json.cpp.
result<document> read_json(std::string_view save);
result<std::string> json_of(const result<document>& save);

/// The half that needs no generated type. It is compiled once for all schemas.
class player {
public:
    virtual document number(model::node* at) = 0;
    virtual model::node& node_at(const document& index) = 0;
    virtual document saved(detail::subject object, const document& format) = 0;

protected:
    ~player() = default;
};

/// The half that goes through generated types.
class stage {
public:
    virtual const struct_info& type_named(std::string_view wanted) = 0;
    /// Does a write to a field of values, through its member's own type.
    virtual void edit_values(model::node& owner, const field_info& field, std::string_view verb, arguments given) = 0;
    /// The operations that need a package or a link.
    virtual document typed(std::string_view verb, arguments given) = 0;

    /// Plays the script that is standard input, and writes the trace to standard output. Gives the exit status.
    int play();

protected:
    ~stage() = default;

    player* player_ = nullptr;
};

}  // namespace polyglot::conformance

#endif
