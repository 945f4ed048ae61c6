#pragma once

#include <ridgeline/io/codecs/kernels.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE void write_json(Writer out, const Bounds& bounds) {
  bounds.is_fixed() ? write_json(out, "fixed") : write_json(out, std::vector{bounds.lower(), bounds.upper()});
}

RIDGELINE_INLINE Bounds read_json(const Node& node, As<Bounds>) {
  if (node.kind() == Node::Kind::text && node.as<std::string>() == "fixed") return Bounds::fixed();
  if (node.size() != 2) node.fail("is not a pair");
  return {node.at(0).as<double>(), node.at(1).kind() == Node::Kind::null ? infinity : node.at(1).as<double>()};
}

RIDGELINE_INLINE void write_json(Writer out, const LengthScale& lengths) {
  if (!lengths.is_given()) return write_json(out, left_out_word);
  out.make_empty_list();
  for (Index j = 0; j < lengths.size(); ++j) write_json(out.append(), lengths[j]);
}

RIDGELINE_INLINE LengthScale read_json(const Node& node, As<LengthScale>) {
  if (is_left_out(node)) return {};
  return node.kind() == Node::Kind::number ? LengthScale(node.as<double>()) : node.as<std::vector<double>>();
}

}  // namespace ridgeline::detail
