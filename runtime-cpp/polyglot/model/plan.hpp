// Changes many nodes as one: all is checked, then all is changed, and only then are events sent.
#ifndef POLYGLOT_MODEL_PLAN_HPP
#define POLYGLOT_MODEL_PLAN_HPP

#include "making.hpp"

namespace polyglot {
namespace detail {

/// What a load, an assignment or a reset will do to one node that stays.
class plan {
public:
    plan(model::node& target, bool runs_hook);

    struct step;

    model::node& target() const noexcept { return *target_; }

    /// Fields are added in their order.
    void set(const field_info& field, held_value value);
    step& edit(const field_info& field);

    /// Makes the target equal to a new node of its type, whose children it may take.
    status merge(model::node& source, bool with_transient);

    /// `made` is called once the changes are made, before any listener runs.
    template <class F>
    void commit(hook struct_info::* which, F made) {
        apply();
        made();
        std::vector<notice> notices;
        std::vector<model::ref<>> hooked;
        collect(notices, hooked);
        courier post;
        for (const notice& one : notices) post.send(one);
        for (const model::ref<>& one : hooked) post.attempt([&] { run_hooks(which, *one, one->describe()); });
        post.finish();
    }

private:
    void apply();
    void collect(std::vector<notice>& notices, std::vector<model::ref<>>& hooked);

    model::ref<> target_;
    bool runs_hook_;
    std::vector<step> steps_;
};

struct plan::step {
    const field_info* field;
    held_value value{};  ///< The new one, and once applied the old one.
    std::optional<child_edit> children{};
    std::vector<plan> kept{};             ///< For the children that stay, in their new order.
    std::vector<model::ref<>> visited{};  ///< Those and the new ones, in their new order.

    plan& keep(model::node& child, map_key key, bool runs_hook) {
        children->put_in(visited.emplace_back(&child), std::move(key));
        return kept.emplace_back(child, runs_hook);
    }

    void add(const model::ref<>& child, map_key key) {
        settle(*child);
        children->put_in(visited.emplace_back(child), std::move(key));
    }
};

inline plan::plan(model::node& target, bool runs_hook) : target_(&target), runs_hook_(runs_hook) {}

inline void plan::set(const field_info& field, held_value value) {
    if (!same_value(*field._shape, storage_in(*target_, field), value.get()))
        steps_.push_back({&field, std::move(value)});
}

inline plan::step& plan::edit(const field_info& field) {
    steps_.push_back({&field, {}, child_edit(*target_, field)});
    return steps_.back();
}

/// The child that a field has under this key, or null.
inline model::node* child_under(const model::child_field& children, const map_key& key) {
    const shape* const form = children.describe()._shape->key;
    if (!form)
        return key.number < children.size() ? children._items[static_cast<std::size_t>(key.number)].get() : nullptr;
    const auto found = children._entries.find(order_of(*form, key));
    return found == children._entries.end() ? nullptr : found->second.get();
}

inline status plan::merge(model::node& source, bool with_transient) {
    for (const field_info& field : source.describe().fields) {
        if (field.transient && !with_transient) continue;
        if (field.holds == holds::value) {
            set(field, held_value(*field._shape->ops, storage_in(source, field)));
            continue;
        }
        const model::child_list given = children_in(source, field).list();
        child_edit detaching(source, field);
        detaching.take_all_out();
        detaching.apply();
        step& change = edit(field);
        change.children->take_all_out();
        for (const model::keyed_child& one : given) {
            const node_state& state = one.child->_state;
            model::node* const old = child_under(change.children->children(), state.key);
            if (!old || &old->describe() != state.type) {
                change.add(one.child, state.key);
                continue;
            }
            plan& below = change.keep(*old, state.key, state.in_document || with_transient);
            if (status merged = below.merge(*one.child, with_transient); !merged) return merged;
        }
        if (status checked = change.children->check(); !checked) return checked;
    }
    return {};
}

inline void plan::apply() {
    for (step& one : steps_) {
        if (one.children) {
            one.children->apply();
            for (plan& below : one.kept) below.apply();
        } else {
            one.field->_shape->ops->swap(storage_in(*target_, *one.field), one.value.get());
            touch(*target_, *one.field);
        }
    }
}

inline void plan::collect(std::vector<notice>& notices, std::vector<model::ref<>>& hooked) {
    for (step& one : steps_) {
        if (!one.children) {
            const void* const now = one.field->event_storage ? storage_in(*target_, *one.field) : nullptr;
            notices.push_back(field_notice(*target_, *one.field, *one.field->_shape->ops, one.value.get(), now));
            continue;
        }
        one.children->add_notices(notices);
        auto below = one.kept.begin();
        for (const model::ref<>& child : one.visited) {
            below != one.kept.end() && below->target_ == child ? below++->collect(notices, hooked)
                                                               : take_loaded(*child, hooked);
        }
    }
    if (runs_hook_) hooked.push_back(target_);
}

/// Gives a new node what a save of the original would give it.
inline status fill_like(model::node& made, const model::node& original) {
    made._state.in_document = true;
    for (const field_info& field : made.describe().fields) {
        if (field.transient) continue;
        if (field.holds == holds::value) {
            field._shape->ops->copy(storage_in(made, field), storage_in(original, field));
            touch(made, field);
            continue;
        }
        child_edit edit(made, field);
        edit.take_all_out();
        for (const model::keyed_child& one : children_in(original, field).list()) {
            const model::ref<> child =
                field.strict ? edit.children()._items[0] : make_node(one.child->describe(), true);
            if (status filled = fill_like(*child, *one.child); !filled) return filled;
            edit.put_in(child, one.child->_state.key);
        }
        if (status checked = edit.check(); !checked) return checked;
        edit.apply();
    }
    return {};
}

inline status become(model::node& target, const model::ref<>& source, hook struct_info::* which) {
    plan whole(target, true);
    if (status merged = whole.merge(*source, which == &struct_info::_init); !merged) return merged;
    whole.commit(which, [] {});
    return {};
}

}  // namespace detail

namespace model {

inline status node::try_reset() {
    if (status checked = detail::check_guards(*this, nullptr); !checked) return checked;
    return detail::become(*this, detail::make_node(describe(), false), &struct_info::_init);
}

inline status node::try_assign(const node& other) {
    if (&other.describe() != &describe()) {
        return detail::refused(reason::wrong_type, *this, nullptr,
                               detail::joined("it cannot become a ", other.describe().name));
    }
    const ref<> source = detail::make_node(describe(), true);
    status done = detail::fill_like(*source, other);
    if (done) done = detail::become(*this, source, &struct_info::_loaded);
    return done ? done : error{reason::value, done.error().message};  // As for a load that breaks a rule of the tree.
}

}  // namespace model
}  // namespace polyglot

#endif
