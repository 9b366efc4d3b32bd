// Converts views to objects, keeping shared targets and cycles.
#ifndef POLYGLOT_CONVERT_HPP
#define POLYGLOT_CONVERT_HPP

#include "description.hpp"
#include "detail/identity_map.hpp"
#include "owned.hpp"

namespace polyglot {
namespace detail {

/// Stands in for model/conversion.hpp's `tree_builder` in a schema that has no model.
struct no_trees {};

}  // namespace detail

/// All that one converter makes shares its targets. It knows views by address, so keep their package open meanwhile.
template <class Schema>
class converter {
public:
    /// The object for a view, of the view's runtime type, with all that it points at. Null for null.
    template <class View>
    auto* operator()(const View& view) {
        auto* object = attempt(view);
        if constexpr (has_model) trees_.outcome().raise();
        return object;
    }

    /// The same, but if a model's views form no tree it gives null, and `outcome()` says why, until `release()`.
    template <class View>
    auto* attempt(const View& view) {
        auto* object = object_for(detail::address(view));
        while (pending_.size()) {
            const job next = pending_.pop();
            next.fill(*this, next.view, next.object);
        }
        if constexpr (has_model) object = trees_.finish() ? object : nullptr;
        return object;
    }

    const auto& outcome() const noexcept { return trees_.outcome(); }

    /// Owns the objects.
    owned::heap& heap() noexcept { return heap_; }

    /// Hands over the objects, and starts afresh.
    owned::heap release() noexcept {
        made_ = {};
        trees_ = {};
        return std::move(heap_);
    }

private:
    static constexpr bool has_model = !std::is_same_v<typename Schema::trees, detail::no_trees>;

    template <class Object>
    static constexpr bool is_node = requires(Object& object) { object._state; };

    struct job {
        const void* view;
        void* object;
        void (*fill)(converter&, const void* view, void* object);
    };

    /// A hierarchy's objects are passed around as their common root, and other objects as themselves.
    template <class Object>
    using handle = std::conditional_t<std::is_polymorphic_v<Object>, owned::polymorphic, Object>;

    template <class Object>
    static Object* restore(void* object) noexcept {
        return static_cast<Object*>(static_cast<handle<Object>*>(object));
    }

    template <class View>
    static void fill(converter& self, const void* view, void* object) {
        self.copy(*detail::object_at<View>(view), *restore<typename description<View>::object>(object));
    }

    template <class View>
    static void* start(converter& self, const void* view) {
        using object_type = typename description<View>::object;
        if constexpr (is_node<object_type>) {
            return self.await<View>(view, self.trees_.template start<object_type>(self.heap_));
        } else {
            return self.await<View>(view, self.heap_.template make<object_type>());
        }
    }

    template <class View>
    void* await(const void* view, handle<typename description<View>::object>* object) {
        pending_.add({view, object, fill<View>});
        return object;
    }

    /// A strict child was made with its owner, and becomes its view's object unless that has one already.
    template <class From, class Member>
    void copy_member(const From& from, const Member& to) {
        if constexpr (requires { Member::_strict; }) {
            using view = std::remove_cvref_t<decltype(*from)>;
            void*& object = made_.at(from.get(), detail::id_of(*from));
            if (!object && detail::id_of(*from) == description<view>::id) object = await<view>(from.get(), trees_.keep(heap_, to.get()));
        }
        trees_.fill(from, to, [this](const From& in, auto& out) { this->copy(in, out); });
    }

    /// One table for the schema, so that a long chain of types does not nest template instantiations.
    template <class... Views>
    void* start_by_id(detail::u32 id, const void* view, type_list<Views...>) {
        static constexpr void* (*starts[])(converter&, const void*) = {start<Views>...};
        return starts[id](*this, view);
    }

    void* object_by_id(detail::u32 id, const void* view) {
        void*& object = made_.at(view, id);
        return object ? object : object = start_by_id(id, view, typename Schema::types());
    }

    /// Makes the object if it is new, and leaves filling it for later.
    template <class View>
    auto* object_for(const View* view) {
        static_assert(std::is_same_v<typename description<View>::schema, Schema>, "the type is of another schema");
        return restore<typename description<View>::object>(view ? object_by_id(detail::id_of(*view), view) : nullptr);
    }

    template <class From, class To>
    void copy(const From& from, To& to) {
        if constexpr (is_node<To>) {
            detail::for_each_member<From, From, To>([&](const char*, auto in, auto out) { this->copy_member(from.*in, to.*out); });
        } else if constexpr (detail::view_type<From>) {
            detail::for_each_member<From, From, To>(
                [&](const char*, auto in, auto out) { this->copy(from.*in, to.*out); });
        } else if constexpr (std::is_same_v<From, bigint>) {
            to = owned::bigint(from.bytes());
        } else if constexpr (std::is_same_v<From, curve>) {
            to.assign(from.begin(), from.end());
        } else if constexpr (requires { from.has_value(); }) {
            from ? copy(*from, to.emplace()) : to.reset();
        } else {
            to = from;
        }
    }

    template <text_kind Kind, class To>
    void copy(const text<Kind>& from, To& to) {
        to = from.view();
    }

    template <class View, bool Nullable, class Object>
    void copy(const ptr<View, Nullable>& from, Object*& to) {
        to = object_for(from.get());
    }

    template <class Resource>
    void copy(const file& from, owned::basic_file<Resource>& to) {
        if (!from) return;
        void*& shared = made_.at(from.get(), detail::u32{0x10000});  // No struct has this id.
        if (!shared) {
            Resource content;
            copy(from->path, content.path);
            copy(from->bytes, content.bytes);
            shared = &(*heap_.template make<owned::basic_file<Resource>>() = std::move(content));
        }
        to = *static_cast<owned::basic_file<Resource>*>(shared);
    }

    template <class From, class To>
    void copy(const array<From>& from, std::vector<To>& to) {
        if constexpr (std::is_same_v<From, To>) {
            to.assign(from.begin(), from.end());
        } else {
            to = std::vector<To>(from.size());
            for (std::size_t i = 0; i < from.size(); ++i) copy(from[i], to[i]);
        }
    }

    template <class From, class To, std::size_t N>
    void copy(const std::array<From, N>& from, std::array<To, N>& to) {
        for (std::size_t i = 0; i < N; ++i) copy(from[i], to[i]);
    }

    template <class Key, class Value, class To>
    void copy(const map<Key, Value>& from, To& to) {
        for (const auto& [key, value] : from) {
            typename To::key_type owned_key{};
            copy(key, owned_key);
            copy(value, to.try_emplace(to.end(), std::move(owned_key))->second);
        }
    }

    owned::heap heap_;
    detail::identity_map made_;
    detail::list<job> pending_;
    typename Schema::trees trees_;
};

/// The object for a view, given by reference or pointer, together with the heap that owns all that it points at.
template <class View>
auto to_object(const View& view) {
    converter<typename description<std::remove_cvref_t<decltype(*detail::address(view))>>::schema> convert;
    auto* object = convert(view);
    return owned::root(object, convert.release());
}

}  // namespace polyglot

#endif
