// What every write does: it passes the guards, and leaves marks for `flush`, hashes and links.
#ifndef POLYGLOT_MODEL_WRITES_HPP
#define POLYGLOT_MODEL_WRITES_HPP

#include "delivery.hpp"
#include "paths.hpp"

namespace polyglot {
namespace detail {

inline status refused(reason why, const model::node& owner, const field_info* field, std::string_view fault) {
    const std::string place = owner.parent() ? owner.path() : std::string(owner.describe().name);
    return error{why, joined(place, field ? "." : "", field ? field->name : "", ": ", fault)};
}

inline bool is_open(const model::node& owner, const field_info& field) noexcept {
    const auto [opened, passes_all] = scopes.guards;
    if (!field.readonly || passes_all) return true;
    return field.const_owner.empty() ? opened == &owner : opened && opened->describe().is_a(field.const_owner);
}

/// With no field, only the guards above the node count.
inline status check_guards(const model::node& owner, const field_info* field) {
    if (field && !is_open(owner, *field)) return refused(reason::readonly, owner, field, "it is readonly");
    for (const model::node* at = &owner; at->_state.guarded; at = at->parent()) {
        if (is_open(*at->parent(), *at->_state.field)) continue;
        return refused(reason::readonly, owner, field,
                       joined("it is below ", at->_state.field->name, ", which is readonly"));
    }
    return {};
}

inline status check_key(const model::node& owner, const field_info& field, const map_key& key) {
    const shape& form = *field._shape->key;
    if (form.enumeration && !is_member_value(form, key.number)) {
        return refused(reason::wrong_type, owner, &field, "the key is no value of its enum");
    }
    if (!is_text(form.kind) || is_plain_key(key.text)) return {};
    return refused(reason::bad_key, owner, &field,
                   joined("the key '", key.text, "' is not made of A-Z, a-z, 0-9, _ and -"));
}

/// The rules that a value's C++ type does not keep by itself.
inline status check_value(const model::node& owner, const field_info& field, const void* value) {
    const shape& form = *field._shape;
    if (form.enumeration && !is_member_value(form, read_integer(form, value))) {
        return refused(reason::wrong_type, owner, &field, "that is no value of its enum");
    }
    if (!form.key) return {};
    for (const element entry : elements(*form.ops, value)) {
        if (status checked = check_key(owner, field, read_key(*form.key, entry.key)); !checked) return checked;
    }
    return {};
}

inline kept_hash* hash_for(const model::node& at, std::string_view audience) noexcept {
    for (kept_hash& kept : at._state.hashes) {
        if (kept.audience == audience) return &kept;
    }
    return nullptr;
}

inline void forget_hashes(model::node& edited) {
    for (model::node* at = &edited; at && std::exchange(at->_state.hashed, false); at = at->parent()) {
        for (kept_hash& kept : at->_state.hashes) {
            kept_hash* const above = at->parent() ? hash_for(*at->parent(), kept.audience) : nullptr;
            if (!std::exchange(kept.fresh, false) || !above) continue;
            kept_sum& total = above->sums[position_of(*at->parent(), *at->_state.field)];
            if (total.stale.size() > children_in(*at->parent(), *at->_state.field).size()) total = {};
            if (total.valid) total.stale.push_back(at);
        }
    }
}

/// Call this after a field came to differ.
inline void touch(model::node& owner, const field_info& field) {
    for (model::node* at = &owner; at && !at->_state.changed; at = at->parent()) at->_state.changed = true;
    if (owner._state.hashed) forget_hashes(owner);
    if (field._steers_links) link_epoch.add(1);
}

/// Marks a subtree as unchanged. `notices` gets a `Changed` for each node that was not, children first.
inline void settle(model::node& at, std::vector<notice>* notices = nullptr) {
    if (!std::exchange(at._state.changed, false)) return;
    for_each_child(at, [&](model::node& child) { settle(child, notices); });
    if (notices) notices->push_back({model::events::changed, {&at}});
}

}  // namespace detail

namespace model {

inline void node::flush() {
    std::vector<detail::notice> notices;
    detail::settle(*this, &notices);
    detail::send_all(notices);
}

inline const void* node::value_of(std::string_view field, const detail::value_ops& ops) const noexcept {
    const field_info* const found = describe().field(field);
    return found && found->_shape->ops == &ops ? detail::storage_in(*this, *found) : nullptr;
}

inline status node::set_value(std::string_view field, const detail::value_ops& ops, void* value) {
    const field_info* const found = describe().field(field);
    if (!found)
        return detail::refused(reason::wrong_type, *this, nullptr, detail::joined("it has no field '", field, "'"));
    if (status checked = detail::check_guards(*this, found); !checked) return checked;
    if (found->_shape->ops != &ops)
        return detail::refused(reason::wrong_type, *this, found, "the value is of another type");
    if (status checked = detail::check_value(*this, *found, value); !checked) return checked;
    void* const stored = detail::storage_in(*this, *found);
    if (detail::same_value(*found->_shape, stored, value)) return {};
    ops.swap(stored, value);
    detail::touch(*this, *found);
    if (!detail::is_heard(*this, *found)) return {};
    const auto now = found->event_storage ? detail::held_value(ops, stored) : detail::held_value();
    detail::announce(*this, *found, now.get() ? value : nullptr, now.get());
    return {};
}

}  // namespace model
}  // namespace polyglot

#endif
