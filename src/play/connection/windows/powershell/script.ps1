# script: keeps the call's content in a folder of its own while the program runs. The program finds
# its path in DROVER_SCRIPT.

function Invoke-ScriptModule($Call, $Result) {
  $options = $Call.arguments
  if ($reason = Get-ReasonToSkip $options) {
    $state = if ($reason -eq 'creates') { 'exists' } else { 'does not exist' }
    $Result.msg = "$($options[$reason]) $state, matching $reason option"
    $Result.skipped = $true
    return
  }
  if ($Call.check_mode) {
    $Result.changed = $true
    return
  }

  $parent = [IO.Path]::GetTempPath()
  if ($options.remote_tmp) { $parent = Resolve-PathOption $options.remote_tmp }
  $folder = [IO.Directory]::CreateDirectory([IO.Path]::Combine($parent, "drover-$([Guid]::NewGuid())"))
  try {
    $env:DROVER_SCRIPT = [IO.Path]::Combine($folder.FullName, $options.name)
    Save-Content $Call $env:DROVER_SCRIPT
    Invoke-Program $options $Result
  } finally {
    try {
      Remove-Entry $folder
    } catch {
      $Result.warnings = @("cannot remove $($folder.FullName): $($_.Exception.GetBaseException().Message)")
    }
  }
}
