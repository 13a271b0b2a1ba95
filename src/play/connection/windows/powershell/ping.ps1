# win_ping, and the test of wait_for_connection, which gives no data.

function Invoke-PingModule($Call, $Result) {
  $data = $Call.arguments.data
  if ($data -ceq 'crash') { throw 'boom' }
  $Result.ping = if ($null -eq $data) { 'pong' } else { $data }
}
