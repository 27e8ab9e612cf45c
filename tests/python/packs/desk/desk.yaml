tasks: tasks.csv
instructions: {include: policy.md}
apps:
  Desk:
    state:
      orders: {include: orders.csv, key: id}
user:
  wants: $request
  knows:
    - {cues: [which order, order number], says: It is order $order.}
    - {if: address, cues: [new address, where], says: I live at $address.}
oracle:
  - {if: {action: refund}, call: refund_items, args: {order_id: $order, items: $items}}
  - {if: {action: move}, call: change_address, args: {order_id: $order, address: $address}}
  - {if: {action: cancel}, call: cancel_order, args: {order_id: $order}}
  - {if: {action: escalate}, call: open_ticket, args: {order_id: $order}}
  - say: $answer Its total is $total.
success:
  must_say: [$must_say, $total]
