// The base of every model type. Its members are defined in the files beside this one.
#ifndef POLYGLOT_MODEL_NODE_HPP
#define POLYGLOT_MODEL_NODE_HPP

#include "../reflection/keys.hpp"
#include "../status.hpp"
#include "event.hpp"

namespace polyglot {
namespace model {

/// A child with its key as text. The key is empty unless the field is a map.
struct keyed_child {
    std::string key;
    ref<> child;
};

/// The content of any field of children.
struct child_list : std::vector<keyed_child> {};

struct broken_link {
    std::string path, field, key;
};

}  // namespace model

namespace detail {

inline constexpr u32 deepest_path = 64;

/// A collection's part of its owner's hash.
struct kept_sum {
    bool valid = false;
    u64 sum = 0;
    std::vector<model::node*> stale;  ///< Children that came, moved or changed since.
    bool has_gaps = false;            ///< Of an array: the audience lacks a child, and counts the others its own way.
};

struct kept_hash {
    std::string audience;
    bool fresh = false;
    u64 hash = 0;
    u64 term = 0;                ///< What it adds to its collection's sum.
    std::size_t position = 0;    ///< In an array with gaps, among the children that the audience has.
    std::vector<kept_sum> sums;  ///< By field.
};

struct kept_link {
    u64 epoch = 0;
    std::vector<const void*> targets;
    std::vector<std::string> broken;
};

struct node_state {
    std::size_t owners = 0;
    const struct_info* type = nullptr;
    model::node* parent = nullptr;
    listener *first = nullptr, *last = nullptr;
    u64 next_serial = 0;
    bool changed = false;                  ///< Since the last flush. If so, all its ancestors have too.
    bool guarded = false;                  ///< A `readonly` field is above it.
    bool hashed = false;                   ///< One of its hashes is fresh.
    bool in_document = false;              ///< It awaits its `loaded` hook.
    bool leaving = false, coming = false;  ///< Marks that last for one write.
    const field_info* field = nullptr;     ///< The parent's.
    map_key key;                           ///< In an array, `number` is the index.
    const void* package = nullptr;
    std::vector<kept_hash> hashes;
    std::vector<kept_link> links;
};

inline model::binding bind(const model::node& owner, listener* made, std::string_view name, const field_info* field,
                           model::timing when);

}  // namespace detail

namespace model {

class child_field;

/// Each call that can be refused has a `try_` form, which returns the reason. The plain form raises it.
class node {
public:
    node(const node&) = delete;  // Use model::copy.
    node& operator=(const node&) = delete;

    node* parent() const noexcept { return _state.parent; }
    node* root() const noexcept;
    std::string key() const;
    std::string_view collection() const noexcept;
    std::string full_key() const;
    std::string path() const;
    /// The node with this path from here, or null.
    node* descend(std::string_view path) const;

    /// This node as a T, or null if it is not one.
    template <class T>
    T* as() const {
        return describe().is_a(polyglot::describe<T>()) ? static_cast<T*>(const_cast<node*>(this)) : nullptr;
    }

    /// The listener takes an `event&`, or nothing, or the previous and new value of a field with `event-storage`.
    template <class Property, class F>
    binding bind(event_name<Property> name, F listener, timing when = timing::deferrable) const {
        return detail::bind(*this, detail::make_listener<Property>(std::move(listener)), name, nullptr, when);
    }
    template <class F>
    binding bind(std::string_view name, F listener, timing when = timing::deferrable) const {
        return bind(event_name<>(name), std::move(listener), when);
    }
    /// By the field's name in the schema. The binding is empty if there is no such field.
    template <class F>
    binding bind_field(std::string_view field, F listener, timing when = timing::deferrable) const {
        const field_info* const found = describe().field(field);
        return found ? detail::bind(*this, detail::make_listener<void>(std::move(listener)), {}, found, when)
                     : binding();
    }

    void flush();

    status try_reset();
    void reset() { try_reset().raise(); }
    status try_assign(const node& other);
    void assign(const node& other) { try_assign(other).raise(); }

    /// The package must stay where it is, and open, until another is attached or the tree is gone.
    template <class Schema>
    void attach_package(const basic_package<Schema>& package) {
        attach(&package, detail::tables_of<Schema>());
    }
    template <class Schema>
    void attach_package(const basic_package<Schema>&&) = delete;
    std::vector<broken_link> validate() const;

    const struct_info& describe() const noexcept { return *_state.type; }

    /// Null unless it has a field of this name that holds a T.
    template <class T>
    const T* get(std::string_view field) const noexcept {
        return static_cast<const T*>(value_of(field, detail::ops_of<T>));
    }
    template <class T>
    status try_set(std::string_view field, T value) {
        return set_value(field, detail::ops_of<T>, &value);
    }
    template <class T>
    void set(std::string_view field, T value) {
        try_set(field, std::move(value)).raise();
    }
    /// Null unless it has a field of this name that holds children.
    child_field* children_of(std::string_view field) const noexcept;

    mutable detail::node_state _state;

protected:
    node() = default;
    ~node() = default;

private:
    void attach(const void* package, const detail::schema_tables& tables);
    const void* value_of(std::string_view field, const detail::value_ops& ops) const noexcept;
    status set_value(std::string_view field, const detail::value_ops& ops, void* value);
};

/// What every member of a node is.
class property {
public:
    property(const property&) = delete;  // Take a reference, or the value with get().
    property& operator=(const property&) = delete;

    const field_info& describe() const noexcept { return _owner->describe().fields[_index]; }

    node* const _owner;
    const std::uint32_t _index;

protected:
    property(node* owner, std::uint32_t index) noexcept : _owner(owner), _index(index) {}
    ~property() = default;
};

/// A field of children, whatever their type. Keys are text. The typed members are thin layers over this.
class child_field : public property {
public:
    std::size_t size() const noexcept { return _items.size() + _entries.size(); }
    bool empty() const noexcept { return size() == 0; }
    child_list list() const;
    /// The child that a path names with this key, or null.
    node* find_key(std::string_view key) const;

    status try_replace(const child_list& children);
    /// For an array: replaces `count` children from `position` on.
    status try_splice(std::size_t position, std::size_t count, const child_list& children);
    /// For a map.
    status try_put_key(std::string_view key, node* child);
    status try_erase_key(std::string_view key);

    /// Hears `Added` or `Removed` for the children of this field alone.
    template <class F>
    binding bind(std::string_view name, F listener, timing when = timing::deferrable) const {
        return detail::bind(*_owner, detail::make_listener<void>(std::move(listener)), name, &describe(), when);
    }

    template <class F>
    void _each(F f) const {
        for (const ref<>& child : _items) f(*child);
        for (const auto& entry : _entries) f(*entry.second);
    }

    detail::member_place _place() const noexcept { return {this, nullptr, nullptr}; }

    mutable std::vector<ref<>> _items;              ///< Of an array, or a single child.
    mutable std::map<std::string, ref<>> _entries;  ///< Of a map, by `order_of` their keys.

protected:
    using property::property;
    ~child_field() = default;
};

}  // namespace model

namespace detail {

inline void* object_of(const model::node& at) noexcept {
    return const_cast<u8*>(bytes_at(&at)) - at.describe()._node_offset;
}

inline model::node& node_of(const struct_info& type, const void* object) noexcept {
    return as<model::node>(const_cast<u8*>(bytes_at(object)) + type._node_offset);
}

inline void* storage_in(const model::node& owner, const field_info& field) noexcept {
    return member_at(object_of(owner), field);
}

inline model::child_field& children_in(const model::node& owner, const field_info& field) noexcept {
    return as<model::child_field>(storage_in(owner, field));
}

inline std::size_t position_of(const model::node& owner, const field_info& field) noexcept {
    return static_cast<std::size_t>(&field - owner.describe().fields.data());
}

/// The type that a field's children are of, or subtypes of.
inline const struct_info& child_type(const field_info& field) noexcept {
    return *(field._shape->item ? field._shape->item : field._shape)->structure;
}

template <class F>
void for_each_child(const model::node& owner, F f) {
    for (const field_info& field : owner.describe().fields) {
        if (field.holds != holds::value) children_in(owner, field)._each(f);
    }
}

inline model::node& top_of(const model::node& at) noexcept {
    return at.parent() ? top_of(*at.parent()) : const_cast<model::node&>(at);
}

/// Rises with every write, in any tree, that could change what a link leads to.
inline shared_counter link_epoch{1};

inline void set_guarded(const model::node& at, bool guarded) noexcept {
    if (std::exchange(at._state.guarded, guarded) == guarded) return;
    for_each_child(at, [&](const model::node& child) { set_guarded(child, guarded || child._state.field->readonly); });
}

inline void set_parent(const model::node& child, model::node* parent, const field_info* field) noexcept {
    child._state.parent = parent, child._state.field = field;
    set_guarded(child, parent && (parent->_state.guarded || field->readonly));
}

inline void unlink(listener& gone) noexcept {
    node_state& state = gone.owner->_state;
    (gone.before ? gone.before->after : state.first) = gone.after;
    (gone.after ? gone.after->before : state.last) = gone.before;
}

inline void unbind(listener& bound) noexcept {
    bound.bound = false;
    if (bound.running) return;
    unlink(bound);
    delete &bound;
}

inline model::binding bind(const model::node& owner, listener* made, std::string_view name, const field_info* field,
                           model::timing when) {
    node_state& state = owner._state;
    made->owner = const_cast<model::node*>(&owner), made->field = field, made->serial = state.next_serial++;
    made->immediate = when == model::timing::immediate;
    made->before = std::exchange(state.last, made);
    (made->before ? made->before->after : state.first) = made;
    model::binding handle(made);
    made->name = name;
    return handle;
}

/// Children that others keep alive are left without a parent before any destructor of a listener can look.
inline void destroy(model::node& dying) noexcept {
    dying._state.owners = 1;
    for_each_child(dying, [](const model::node& child) { set_parent(child, nullptr, nullptr); });
    link_epoch.add(1);
    while (listener* const bound = dying._state.first) bound->handle ? bound->handle->unbind() : unbind(*bound);
    dying.describe()._ops->destroy(object_of(dying));
}

inline void retain(model::node* held) noexcept {
    if (held) ++held->_state.owners;
}

inline void release(model::node* held) noexcept {
    if (held && !--held->_state.owners) destroy(*held);
}

}  // namespace detail
}  // namespace polyglot

#endif
