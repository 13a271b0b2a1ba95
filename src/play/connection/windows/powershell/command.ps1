# win_command and win_shell.

function Invoke-CommandModule($Call, $Result) {
  $options = $Call.arguments
  $Result.cmd = $options.cmd
  if ($reason = Get-ReasonToSkip $options) {
    $state = if ($reason -eq 'creates') { 'exists' } else { 'does not exist' }
    $Result.msg = "skipped, since $($options[$reason]) $state"
    $Result.skipped = $true
    $Result.rc = 0
    return
  }

  $start = [DateTime]::UtcNow
  Invoke-Program $options $Result
  $end = [DateTime]::UtcNow
  $Result.start = $start.ToString('yyyy-MM-dd HH:mm:ss.ffffff', [CultureInfo]::InvariantCulture)
  $Result.end = $end.ToString('yyyy-MM-dd HH:mm:ss.ffffff', [CultureInfo]::InvariantCulture)
  $delta = $end - $start
  $Result.delta = [string][Math]::Floor($delta.TotalHours) + $delta.ToString('\:mm\:ss\.ffffff')
}
