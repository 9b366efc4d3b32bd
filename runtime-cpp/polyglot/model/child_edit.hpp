// One write to a field of children: its checks, its change and its events.
#ifndef POLYGLOT_MODEL_CHILD_EDIT_HPP
#define POLYGLOT_MODEL_CHILD_EDIT_HPP

#include "writes.hpp"

namespace polyglot {
namespace detail {

inline u32 depth_of(const model::node& at) noexcept { return at.parent() ? 1 + depth_of(*at.parent()) : 1; }

inline u32 height_of(const model::node& at) noexcept {
    u32 below = 0;
    for_each_child(at, [&](const model::node& child) {
        if (const u32 height = height_of(child); height > below) below = height;
    });
    return 1 + below;
}

inline bool has_listeners_below(const model::node& at) noexcept {
    bool found = at._state.first != nullptr;
    for_each_child(at, [&](const model::node& child) { found = found || has_listeners_below(child); });
    return found;
}

/// Takes some children out and puts some in. A child that is in both stays.
class child_edit {
public:
    child_edit(model::node& owner, const field_info& field) : owner_(&owner), field_(&field) {}

    const model::child_field& children() const noexcept { return children_in(*owner_, *field_); }

    /// Children are taken out in their order. In an array they are neighbours, and the first is at `position`.
    void take_out(model::node& child) { out_.emplace_back(&child); }
    void take_all_out() {
        children()._each([&](model::node& child) { take_out(child); });
    }
    void start_at(std::size_t position) noexcept { position_ = position; }

    /// False if a map is given this key twice.
    bool put_in(model::ref<> child, map_key key = {}) {
        const shape* const form = field_->_shape->key;
        std::string order = form ? order_of(*form, key) : order_of(in_.size());
        return in_.try_emplace(std::move(order), placed{std::move(key), std::move(child)}).second;
    }

    /// Every rule but the guards.
    status check() const {
        for (const auto& one : in_) {
            if (!field_->_shape->key) break;
            if (status checked = check_key(*owner_, *field_, one.second.key); !checked) return checked;
        }
        const marks marked(*this);
        for (const auto& one : in_) {
            const auto [why, fault] = fault_of(one.second.child.get());
            if (fault) return refused(why, *owner_, field_, fault);
        }
        return {};
    }

    void apply() {
        const model::child_field& field = children();
        if (stores()) before_ = field.list();
        const marks marked(*this);
        for (const auto& one : in_) one.second.child->_state.coming = true;
        for (const model::ref<>& child : out_) {
            if (field_->_shape->key) field._entries.erase(order_of(*field_->_shape->key, child->_state.key));
            if (!child->_state.coming) set_parent(*child, nullptr, nullptr), left_.push_back(child);
        }
        field_->_shape->key ? fill_map(field) : fill_array(field);
        if (!differs()) return;
        for (kept_hash& kept : owner_->_state.hashes) amend(kept.sums[position_of(*owner_, *field_)], kept.audience);
        touch(*owner_, *field_);
    }

    /// After `apply`.
    void add_notices(std::vector<notice>& notices) const {
        if (!differs() || unheard_) return;
        using model::events;
        const bool rooted = owner_->root() != nullptr;
        for (const model::ref<>& child : left_) {
            notices.push_back(bubbling(events::removed, child));
            notices.push_back({events::removed_from_parent, {child}});
            if (rooted) add_for_subtree(notices, events::removed_from_root, *child);
        }
        for (const model::ref<>& child : renamed_) notices.push_back({events::name_changed, {child}});
        for (const model::ref<>& child : came_) {
            notices.push_back({events::added_to_parent, {child}});
            if (rooted) add_for_subtree(notices, events::added_to_root, *child);
            notices.push_back(bubbling(events::added, child));
        }
        const model::child_list after = field_->event_storage ? children().list() : model::child_list();
        notices.push_back(field_notice(*owner_, *field_, ops_of<model::child_list>, &before_,
                                       field_->event_storage ? &after : nullptr));
    }

    /// The whole of a user's write.
    status run() {
        if (field_->strict) return refused(reason::strict, *owner_, field_, "a strict child is never replaced");
        if (status checked = check_guards(*owner_, field_); !checked) return checked;
        if (unfit_)
            return refused(reason::bad_key, *owner_, field_,
                           joined("'", *unfit_, "' is no key of this map, or comes twice"));
        if (status checked = check(); !checked) return checked;
        unheard_ = !may_be_heard();
        apply();
        std::vector<notice> notices;
        add_notices(notices);
        send_all(notices);
        return {};
    }

    /// Like `put_in`, but a key that is no good is left for `run` to refuse.
    void put_under(std::string_view key, model::ref<> child) {
        std::optional<map_key> parsed = field_->_shape->key ? parse_key(*field_->_shape->key, key) : map_key();
        if (!parsed || !put_in(std::move(child), std::move(*parsed))) unfit_ = key;
    }

private:
    struct placed {
        map_key key;
        model::ref<> child;
    };

    struct fault_found {
        reason why;
        const char* fault;
    };

    class marks {
    public:
        explicit marks(const child_edit& edit) noexcept : edit_(edit) {
            for (const model::ref<>& child : edit.out_) child->_state.leaving = true;
        }
        ~marks() {
            for (const model::ref<>& child : edit_.out_) child->_state.leaving = false;
            for (const auto& one : edit_.in_) {
                if (one.second.child) one.second.child->_state.coming = false;
            }
        }

    private:
        const child_edit& edit_;
    };

    fault_found fault_of(const model::node* child) const noexcept {
        if (!child) return {reason::wrong_type, "a collection holds no null"};
        const struct_info &type = child->describe(), &wanted = child_type(*field_);
        if (!type.is_a(wanted) || (field_->strict && &type != &wanted))
            return {reason::wrong_type, "the child is of another type"};
        if (std::exchange(child->_state.coming, true)) return {reason::has_parent, "the child would be there twice"};
        if (child->_state.leaving) return {};
        if (child->parent()) return {reason::has_parent, "the child has a parent"};
        if (child == &top_of(*owner_)) return {reason::cycle, "the child is this node or an ancestor"};
        if (type.is_root) return {reason::root, "a root cannot be a child"};
        if (depth_of(*owner_) + height_of(*child) > deepest_path)
            return {reason::depth, "a path would have more than 64 nodes"};
        return {};
    }

    void place(const model::ref<>& child, map_key key) {
        node_state& state = child->_state;
        if (!state.parent) {
            set_parent(*child, owner_.get(), field_), came_.push_back(child);
        } else if (state.key.number != key.number || state.key.text != key.text) {
            renamed_.push_back(child);
        }
        state.key = std::move(key);
    }

    void fill_map(const model::child_field& field) {
        for (const auto& [order, one] : in_) field._entries.emplace(order, one.child), place(one.child, one.key);
    }

    void fill_array(const model::child_field& field) {
        std::vector<model::ref<>>& items = field._items;
        const auto at = [&](std::size_t offset) {
            return items.begin() + static_cast<std::ptrdiff_t>(position_ + offset);
        };
        if (in_.size() < out_.size()) items.erase(at(in_.size()), at(out_.size()));
        if (in_.size() > out_.size()) items.insert(at(out_.size()), in_.size() - out_.size(), nullptr);
        std::size_t end = position_;
        for (const auto& one : in_) items[end++] = one.second.child;
        if (in_.size() != out_.size()) end = items.size();
        for (std::size_t i = position_; i < end; ++i) place(items[i], {i, {}});
    }

    bool stores() const noexcept { return field_->event_storage && !unheard_; }

    /// Before `apply`. False only if no event of this write could reach a listener.
    bool may_be_heard() const noexcept {
        bool heard = scopes.queue != nullptr;
        for (const model::node* at = owner_.get(); at; at = at->parent()) heard |= at->_state.first != nullptr;
        for (const model::ref<>& child : out_) heard = heard || has_listeners_below(*child);
        for (const auto& one : in_) heard = heard || has_listeners_below(*one.second.child);
        const std::vector<model::ref<>>& items = children()._items;
        for (std::size_t i = position_ + out_.size(); in_.size() != out_.size() && i < items.size(); ++i)
            heard = heard || items[i]->_state.first;
        return heard;
    }

    /// Keeps a collection's sum, so that the next hash need only look at the children of this write.
    void amend(kept_sum& total, std::string_view audience) const {
        // Children that left must be taken off the stale list, which is worth it only while that is short.
        const std::size_t most_stale = left_.empty() ? children().size() : 64;
        if (!total.valid || total.has_gaps || total.stale.size() > most_stale) {
            total = {};
            return;
        }
        for (const model::ref<>& child : left_) {
            if (const kept_hash* const kept = hash_for(*child, audience)) total.sum -= kept->term;
        }
        if (!left_.empty()) std::erase_if(total.stale, [](const model::node* child) { return !child->parent(); });
        for (const model::ref<>& child : renamed_) total.stale.push_back(child.get());
        for (const model::ref<>& child : came_) {
            if (kept_hash* const kept = hash_for(*child, audience)) kept->term = 0;
            total.stale.push_back(child.get());
        }
    }

    bool differs() const noexcept { return !left_.empty() || !renamed_.empty() || !came_.empty(); }

    notice bubbling(std::string_view event, const model::ref<>& child) const {
        notice made{event, {child}, nullptr, field_};
        for (model::node* at = owner_.get(); at; at = at->parent()) made.route.emplace_back(at);
        return made;
    }

    static void add_for_subtree(std::vector<notice>& notices, std::string_view event, model::node& at) {
        notices.push_back({event, {&at}});
        for_each_child(at, [&](model::node& child) { add_for_subtree(notices, event, child); });
    }

    model::ref<> owner_;
    const field_info* field_;
    std::size_t position_ = 0;
    std::vector<model::ref<>> out_, left_, renamed_, came_;
    std::map<std::string, placed> in_;  ///< In their new order.
    std::optional<std::string> unfit_;
    model::child_list before_;
    bool unheard_ = false;
};

}  // namespace detail

namespace model {

inline status child_field::try_replace(const child_list& children) {
    if (describe().holds == holds::child && children.size() > 1) {
        return detail::refused(reason::wrong_type, *_owner, &describe(), "it holds one child");
    }
    detail::child_edit edit(*_owner, describe());
    edit.take_all_out();
    for (const keyed_child& one : children) edit.put_under(one.key, one.child);
    return edit.run();
}

inline status child_field::try_splice(std::size_t position, std::size_t count, const child_list& children) {
    if (describe().holds != holds::child_array)
        return detail::refused(reason::wrong_type, *_owner, &describe(), "it is no array");
    if (position > size() || count > size() - position)
        return detail::refused(reason::index, *_owner, &describe(), "it has no such index");
    detail::child_edit edit(*_owner, describe());
    edit.start_at(position);
    for (std::size_t i = 0; i < count; ++i) edit.take_out(*_items[position + i]);
    for (const keyed_child& one : children) edit.put_in(one.child);
    return edit.run();
}

inline status child_field::try_put_key(std::string_view key, node* child) {
    if (describe().holds != holds::child_map)
        return detail::refused(reason::wrong_type, *_owner, &describe(), "it is no map");
    detail::child_edit edit(*_owner, describe());
    node* const old = find_key(key);
    if (old) edit.take_out(*old);
    edit.put_under(old ? std::string_view(old->_state.key.text) : key, child);
    return edit.run();
}

inline status child_field::try_erase_key(std::string_view key) {
    if (describe().holds != holds::child_map)
        return detail::refused(reason::wrong_type, *_owner, &describe(), "it is no map");
    detail::child_edit edit(*_owner, describe());
    if (node* const old = find_key(key)) edit.take_out(*old);
    return edit.run();
}

}  // namespace model
}  // namespace polyglot

#endif
