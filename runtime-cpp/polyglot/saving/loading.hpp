// Whole saves to objects: all is judged before anything that the program has is changed.
#ifndef POLYGLOT_SAVING_LOADING_HPP
#define POLYGLOT_SAVING_LOADING_HPP

#include "tree_loader.hpp"

namespace polyglot {

enum class load_mode {
    whole,  ///< The object becomes equal to what was saved.
    patch,  ///< Only the fields present change.
};

namespace detail {

/// The objects of a save that pointers reach. It makes them all first, so that nothing recurses over pointers.
class graph_loader : public tree_loader {
public:
    /// Loads `data` into `scratch`, with the number 0 standing for `top`.
    bool load(subject top, void* scratch, const document& save, const document& data, bool patch) {
        const document* const others = save.find("objects");
        if (others && !others->is_list()) return fail("objects is not a list");
        const struct_info& first = top.type->_with_id(0);
        std::vector<const document*> contents{&data};
        targets = {top};
        for (std::size_t i = 0; others && i < others->items.size(); ++i) {
            const struct_info* type = nullptr;
            if (!open(others->items[i], first, first._tables->structs.size() - 1, nullptr, type,
                      contents.emplace_back()))
                return within_object(i + 1);
            targets.push_back({type, make(*type, *contents.back())});
            if (!targets.back().object) return within_object(i + 1);
        }
        if (!fields(*top.type, data, scratch, patch)) return false;
        for (std::size_t i = 1; i < targets.size(); ++i) {
            if (!targets[i].type->is_model && !fields(*targets[i].type, *contents[i], targets[i].object, false))
                return within_object(i);
        }
        return true;
    }

    /// Null if it is a node and the data does not fit it. Other objects are left with their defaults.
    void* make(const struct_info& type, const document& data) {
        if (!type.is_model) return (*made.make<held_value>() = held_value(*type._ops)).get();
        const model::ref<>& top = *made.make<model::ref<>>() = build(type, data);
        return top ? nodes_.add(top.get()), object_of(*top) : nullptr;
    }

    void run_loaded_hooks() {
        for (model::node* const top : nodes_) finish_loading(*top);
    }

    owned::heap made;

private:
    bool within_object(std::size_t number) { return within(number), within("objects"); }

    list<model::node*> nodes_;
};

/// A new object of this type or a subtype, which `objects` is given.
inline result<void*> create(const struct_info& asked, const result<document>& save, owned::heap& objects) {
    if (!save) return save.error();
    graph_loader loader;
    const struct_info* type = nullptr;
    const document* data = nullptr;
    void* top = loader.open(*save, asked, asked.last_id, &asked, type, data) ? loader.make(*type, *data) : nullptr;
    if (!top || !(type->is_model || loader.load({type, top}, top, *save, *data, false)))
        return loader.refusal(asked.name);
    loader.run_loaded_hooks();
    objects = std::move(loader.made);
    return top;
}

/// `applied` is called once the changes are made, before any listener or hook runs.
template <class F>
status load_into(subject target, const document& save, load_mode mode, owned::heap* objects, F applied) {
    graph_loader loader;
    const struct_info* type = nullptr;
    const document* data = nullptr;
    const bool patch = mode == load_mode::patch;
    if (!loader.open(save, *target.type, target.type->id, target.type, type, data))
        return loader.refusal(target.type->name);
    if (type->is_model) {
        plan changes(node_of(*type, target.object), true);
        if (!(patch ? loader.patch(changes, *data) : loader.whole(changes, *data))) return loader.refusal(type->name);
        changes.commit(&struct_info::_loaded, applied);
        return {};
    }
    const held_value scratch = patch ? held_value(*type->_ops, target.object) : held_value(*type->_ops);
    if (!loader.load(target, scratch.get(), save, *data, patch)) return loader.refusal(type->name);
    if (loader.made.size()) {
        if (!objects)
            return error{reason::value, joined(type->name, ": the save has other objects, so loading it needs a heap")};
        *objects->make<owned::heap>() = std::move(loader.made);
    }
    type->_ops->swap(target.object, scratch.get());
    applied();
    loader.run_loaded_hooks();
    return {};
}

inline status load_into(subject target, const result<document>& save, load_mode mode, owned::heap* objects) {
    return save ? load_into(target, *save, mode, objects, [] {}) : save.error();
}

/// Takes an object or a node, by reference or by any pointer that is not null.
template <class T>
subject subject_of(const T& given) {
    if constexpr (node_type<T>) {
        const model::node& at = given;
        return {&at.describe(), object_of(at)};
    } else if constexpr (object_type<T>) {
        return {&describe<T>()._actual(&given), const_cast<T*>(&given)};
    } else {
        static_assert(!view_type<T>, "saves are of objects: convert the view with to_object");
        return subject_of(*given);
    }
}

template <class T>
status load_any(T& object, const result<document>& save, load_mode mode, owned::heap* objects) {
    static_assert(!std::is_const_v<T> || !(node_type<T> || object_type<T>), "the object is const");
    if constexpr (requires {
                      { object.heap() } -> std::same_as<owned::heap&>;
                  }) {
        if (!objects) objects = &object.heap();
    }
    return load_into(subject_of(object), save, mode, objects);
}

/// What loading makes of a T: a node owns itself, and any other object comes with the heap that owns it.
template <class T>
using loaded = std::conditional_t<node_type<T>, model::ref<T>, owned::root<T>>;

template <class T>
result<loaded<T>> create_as(const result<document>& save) {
    owned::heap objects;
    const result<void*> top = create(describe<T>(), save, objects);
    if (!top) return top.error();
    if constexpr (node_type<T>) {
        return model::ref<T>(static_cast<T*>(*top));
    } else {
        return owned::root<T>(static_cast<T*>(*top), std::move(objects));
    }
}

}  // namespace detail
}  // namespace polyglot

#endif
