// Follows links through the tree, or into a package.
#ifndef POLYGLOT_MODEL_LINKS_HPP
#define POLYGLOT_MODEL_LINKS_HPP

#include "plan.hpp"

namespace polyglot {
namespace detail {

inline const void* find_in_package(const model::node& top, const link_info& link, const map_key& key) {
    if (!top._state.package) return nullptr;
    const struct_info* target = &top.describe()._with_id(0);
    while (target->name != link.target) ++target;
    const shape& form = *target->field(link._key_field)->_shape;
    const std::optional<map_key> wanted = parse_key(form, key.text);
    return wanted ? link._find(top._state.package, stored_key(form, *wanted).get()) : nullptr;
}

inline const void* find_in_tree(const model::node& top, const link_info& link, const map_key& key) {
    if (link.path.empty() || !top.root() || !top.describe().is_a(link.root)) return nullptr;
    const std::size_t last = link.path.rfind('.') + 1;
    const model::node* const holder = top.descend(link.path.substr(0, last ? last - 1 : 0));
    if (!holder) return nullptr;
    const field_info& field = *holder->describe().field(link.path.substr(last));
    const shape& form = *field._shape;
    const std::optional<map_key> wanted = parse_key(*form.key, key.text);
    if (!wanted) return nullptr;
    if (field.holds == holds::value)
        return form.ops->find(storage_in(*holder, field), stored_key(*form.key, *wanted).get());
    const model::node* const child = child_under(children_in(*holder, field), *wanted);
    return child && child->describe().is_a(link.target) ? object_of(*child) : nullptr;
}

/// What one of a node's links leads to now.
inline const kept_link& resolve(const model::node& owner, const link_info& link) {
    const struct_info& type = owner.describe();
    owner._state.links.resize(type.links.size());
    kept_link& kept = owner._state.links[static_cast<std::size_t>(&link - type.links.data())];
    const u64 epoch = link_epoch.get();
    if (kept.epoch == epoch) return kept;
    kept.targets.clear(), kept.broken.clear();
    const auto follow = [&](const shape& form, const void* stored) {
        const map_key key = read_key(form, stored);
        kept.targets.push_back((link._find ? find_in_package : find_in_tree)(top_of(owner), link, key));
        if (!kept.targets.back() && !link.nullable) kept.broken.push_back(key.text);
    };
    const field_info& field = *type.field(link.field);
    if (field._shape->item) {
        for (const element one : elements(*field._shape->ops, storage_in(owner, field)))
            follow(*field._shape->item, one.item);
    } else {
        follow(*field._shape, storage_in(owner, field));
    }
    kept.epoch = epoch;
    return kept;
}

/// What generated code calls, with the position of the key's field. `Result` is a pointer, or a vector of them.
template <class Result>
result<Result> try_link(const model::node& owner, u32 position) {
    const field_info& field = owner.describe().fields[position];
    const link_info* link = owner.describe().links.data();
    while (link->field != field.name) ++link;
    const kept_link& kept = resolve(owner, *link);
    if (!kept.broken.empty()) {
        return refused(reason::broken_link, owner, &field,
                       joined("there is no ", link->target, " '", kept.broken[0], "'"))
            .error();
    }
    Result found{};
    for (const void* const target : kept.targets) {
        if constexpr (std::is_pointer_v<Result>) {
            found = static_cast<Result>(const_cast<void*>(target));
        } else {
            found.push_back(static_cast<typename Result::value_type>(const_cast<void*>(target)));
        }
    }
    return found;
}

inline void list_broken(const model::node& at, std::vector<model::broken_link>& broken) {
    for (const link_info& link : at.describe().links) {
        for (const std::string& key : resolve(at, link).broken)
            broken.push_back({at.path(), std::string(link.field), key});
    }
    for_each_child(at, [&](const model::node& child) { list_broken(child, broken); });
}

}  // namespace detail

namespace model {

inline std::vector<broken_link> node::validate() const {
    std::vector<broken_link> broken;
    detail::list_broken(*this, broken);
    return broken;
}

inline void node::attach(const void* package, const detail::schema_tables& tables) {
    if (&tables != describe()._tables)
        return detail::refused(reason::wrong_type, *this, nullptr, "the package is of another schema").raise();
    _state.package = package;
    detail::link_epoch.add(1);
}

}  // namespace model
}  // namespace polyglot

#endif
