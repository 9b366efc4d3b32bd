// Where a node is in its tree.
#ifndef POLYGLOT_MODEL_PATHS_HPP
#define POLYGLOT_MODEL_PATHS_HPP

#include "node.hpp"

namespace polyglot::model {

inline node* node::root() const noexcept {
    node& top = detail::top_of(*this);
    return top.describe().is_root ? &top : nullptr;
}

inline std::string node::key() const {
    if (!parent()) return {};
    if (_state.field->holds == holds::child) return std::string(_state.field->name);
    return _state.field->holds == holds::child_array ? std::to_string(_state.key.number) : _state.key.text;
}

inline std::string_view node::collection() const noexcept {
    return parent() && _state.field->holds != holds::child ? _state.field->name : std::string_view();
}

inline std::string node::full_key() const {
    return collection().empty() ? key() : detail::joined(collection(), ".", key());
}

inline std::string node::path() const {
    return parent() && parent()->parent() ? detail::joined(parent()->path(), ".", full_key()) : full_key();
}

inline child_field* node::children_of(std::string_view field) const noexcept {
    const field_info* const found = describe().field(field);
    return found && found->holds != holds::value ? &detail::children_in(*this, *found) : nullptr;
}

inline node* node::descend(std::string_view path) const {
    node* at = const_cast<node*>(this);
    for (bool more = !path.empty(); more && at;) {
        const child_field* const children = at->children_of(detail::take_part(path, '.', more));
        if (!children) return nullptr;
        at = children->find_key(children->describe().holds == holds::child ? "0" : detail::take_part(path, '.', more));
    }
    return at;
}

inline node* child_field::find_key(std::string_view key) const {
    const detail::shape* const form = describe()._shape->key;
    if (!form) {
        const auto index = detail::parse_natural(key);
        return index && *index < _items.size() ? _items[static_cast<std::size_t>(*index)].get() : nullptr;
    }
    const auto parsed = detail::parse_key(*form, key);
    if (!parsed || parsed->text != key) return nullptr;
    const auto found = _entries.find(detail::order_of(*form, *parsed));
    return found == _entries.end() ? nullptr : found->second.get();
}

inline child_list child_field::list() const {
    child_list all;
    _each([&](node& child) { all.push_back({child._state.key.text, &child}); });
    return all;
}

}  // namespace polyglot::model

#endif
