// Makes and copies nodes, and runs their hooks.
#ifndef POLYGLOT_MODEL_MAKING_HPP
#define POLYGLOT_MODEL_MAKING_HPP

#include "child_edit.hpp"

namespace polyglot {
namespace detail {

inline void run_hooks(hook struct_info::* which, model::node& at, const struct_info& type) {
    if (type.base) run_hooks(which, at, *type.base);
    const hook& own = type.*which;
    if (!own.call) return;
    const scope_change inside({nullptr, true});
    own.call(own.closure, object_of(at));
}

/// Even its strict children are missing.
inline model::ref<> bare_node(const struct_info& type) {
    model::node& made = node_of(type, type._ops->make());
    made._state.type = &type;
    return &made;
}

inline model::ref<> make_node(const struct_info& type, bool with_hooks) {
    model::ref<> made = bare_node(type);
    for (const field_info& field : type.fields) {
        if (!field.strict) continue;
        child_edit edit(*made, field);
        edit.put_in(make_node(child_type(field), with_hooks));
        edit.apply();
    }
    if (with_hooks) run_hooks(&struct_info::_init, *made, type);
    settle(*made);
    return made;
}

inline model::ref<> copy_node(const model::node& original) {
    model::ref<> made = bare_node(original.describe());
    for (const field_info& field : original.describe().fields) {
        if (field.holds == holds::value) {
            field._shape->ops->copy(storage_in(*made, field), storage_in(original, field));
            continue;
        }
        child_edit edit(*made, field);
        children_in(original, field)._each([&](const model::node& child) {
            edit.put_in(copy_node(child), child._state.key);
        });
        edit.apply();
    }
    settle(*made);
    return made;
}

/// Lists the nodes of a new subtree that await their `loaded` hook, children first.
inline void take_loaded(model::node& at, std::vector<model::ref<>>& loaded) {
    if (!std::exchange(at._state.in_document, false)) return;
    for_each_child(at, [&](model::node& child) { take_loaded(child, loaded); });
    loaded.emplace_back(&at);
}

/// Ends the making of a tree that was loaded or converted.
inline void finish_loading(model::node& top) {
    std::vector<model::ref<>> loaded;
    take_loaded(top, loaded);
    for (const model::ref<>& one : loaded) run_hooks(&struct_info::_loaded, *one, one->describe());
    if (!top.parent()) settle(top);
}

}  // namespace detail

namespace model {

/// A new node, with its strict children, after its `init` hooks.
template <class T>
ref<T> make() {
    return static_cast<T*>(detail::make_node(describe<T>(), true).get());
}

/// A deep copy with no parent, listeners or package.
template <class T>
ref<T> copy(const T& original) {
    return static_cast<T*>(detail::copy_node(original).get());
}

/// Specialise this for a model type. Its functions are the type's own code: only they can open its `unlocked` scope.
template <class T>
struct methods;

/// Gives the writes that a `readonly` member does not have. Guards still decide whether they go through.
class write_access {
public:
    write_access(const write_access&) = delete;
    write_access& operator=(const write_access&) = delete;

    template <class Property>
    Property& edit(const Property& member) const noexcept {
        static_assert(std::is_base_of_v<property, Property>, "edit takes a member of a node");
        return const_cast<Property&>(member);  // All that a write changes is `mutable`.
    }

    template <class T, class F>
    static void _set_hook(detail::hook& own, F f) {
        if (own.destroy) own.destroy(own.closure);
        own = {new F(std::move(f)), call<T, F>, [](void* closure) { delete static_cast<F*>(closure); }};
    }

protected:
    write_access() = default;

private:
    template <class T, class F>
    static void call(void* closure, void* object) {
        if constexpr (std::is_invocable_v<F&, T&>) {
            detail::as<F>(closure)(detail::as<T>(object));
        } else {
            detail::as<F>(closure)(detail::as<T>(object), write_access());
        }
    }
};

/// While it lives, the guards on this node's own fields are open, and so are those that name its type as `const`.
template <class T>
class unlocked : public write_access {
    friend struct methods<T>;
    explicit unlocked(T& self) noexcept : node_(&self), change_({&self, false}) {}

    ref<> node_;
    detail::scope_change change_;
};

/// Sets a type's `init` hook, which takes a `T&`, and perhaps a `const write_access&`. Set hooks before nodes are made.
template <class T, class F>
void on_init(F hook) {
    write_access::_set_hook<T>(describe<T>()._init, std::move(hook));
}

/// Sets its `loaded` hook in the same way.
template <class T, class F>
void on_loaded(F hook) {
    write_access::_set_hook<T>(describe<T>()._loaded, std::move(hook));
}

}  // namespace model
}  // namespace polyglot

#endif
